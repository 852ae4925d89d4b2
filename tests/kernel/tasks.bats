#!/usr/bin/env bats
# Tasks and losses on a real kernel, where times are coarse or the trace is restarted.
load common

# is_the_same COMMAND CASE OPTION...
is_the_same() {
	decode "$@" -j1 >whole && decode "$@" -j3 --chunk-size 1 >parts && cmp whole parts
}

has_the_same_rows() {
	is_the_same report "$1" --json --top all --sort cpu,tid,comm,dso,symbol
}

has_the_same_times() {
	is_the_same export "$1" --format folded --weight time
}

@test "tasks and times do not depend on the workers or the chunks" {
	holds_for_all_but has_the_same_rows
	holds_for_all_but has_the_same_times user-tsc-only # which has none
}

@test "a thread that calls exec takes the new program's name at once" {
	needs thread-exec
	decode report thread-exec --json --dsos sleep --sort comm |
		json_is '[.events[0].rows[].comm]' '["sleep"]'
}

@test "a full buffer costs only the instructions after its last packet" {
	needs lossy
	ran=$(zstdcat "$RECORDINGS/lossy.truth.zst" | wc -l)
	decode report lossy --json | jq -e --argjson ran "$ran" '.quality.gaps.lost_data as $gaps
		| $gaps > 0 and ($ran - .events[0].total | . >= 0 and . < 500 * $gaps)'
}

@test "threads that share a CPU in a user trace without MTCs are called a guess" {
	needs user-tsc-only
	decode report user-tsc-only --json | jq -e '.quality | .guessed_tasks > 0 and .gaps == {}'
}
