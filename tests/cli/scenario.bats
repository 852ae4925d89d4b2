#!/usr/bin/env bats
# ptdecode on the scenarios of tests/scenario/cases, and on random ones.
load common

passes() {
	"$ROOT/tests/scenario/run" --ptdecode ptdecode "$@"
}

@test "scenarios: control flow" {
	passes "$ROOT/tests/scenario/cases/flow.scn"
}

@test "scenarios: cached blocks" {
	passes "$ROOT/tests/scenario/cases/blocks.scn"
}

@test "scenarios: 16-bit, 32-bit and mixed code" {
	passes "$ROOT/tests/scenario/cases/modes.scn"
}

@test "scenarios: transactions, PTWRITE, power, event trace, filters and guests" {
	passes "$ROOT/tests/scenario/cases/events.scn"
}

@test "scenarios: time and periods" {
	passes "$ROOT/tests/scenario/cases/time.scn"
}

@test "scenarios: overflows and damage" {
	passes "$ROOT/tests/scenario/cases/damage.scn"
}

@test "scenarios: errata" {
	passes "$ROOT/tests/scenario/cases/errata.scn"
}

@test "scenarios: buffers, snapshots and AUX samples" {
	passes "$ROOT/tests/scenario/cases/buffers.scn"
}

@test "scenarios: tasks and address spaces" {
	passes "$ROOT/tests/scenario/cases/tasks.scn"
}

@test "scenarios: sync_switch" {
	passes "$ROOT/tests/scenario/cases/sync-switch.scn"
}

@test "scenarios: kernels, modules, pokes and build-ids" {
	passes "$ROOT/tests/scenario/cases/code.scn"
}

@test "scenarios: call stacks" {
	passes "$ROOT/tests/scenario/cases/stacks.scn"
}

# bats test_tags=slow
@test "random programs, schedules and packet timings decode to what ran" {
	passes --random 1 16
}

# bats test_tags=slow
@test "overwritten trace bytes leave all outside their PSB segments exact" {
	"$ROOT/tests/scenario/sweep" ptdecode 1 6 12
}
