#!/usr/bin/env bats
# Call stacks, beside those that the guest's stack slots give.
load common

# Of the stacks, 0.2% may be short or inferred wrongly, besides 100 that do not grow with a recording:
# those where perf starts the trace, and before a first switch has shown its callers. Five may be
# wrong and unmarked.
has_true_stacks() {
	local right short inferred wrong
	"$ROOT/tests/ptvm/verify-stacks.py" ptdecode "$RECORDINGS" "$1" >verdict || return
	cat verdict
	read -r _ _ _ right _ short _ inferred _ wrong <verdict
	case $1 in
	# What a thread does on the other CPU is not seen: see ptdecode-stacks(7).
	one-cpu) ((wrong < right / 100)) ;;
	mixed | task) ((wrong <= 5 && short + inferred + wrong <= right / 500)) ;;
	*) ((wrong <= 5 && short + inferred <= 100 + right / 500)) ;;
	esac
}

@test "script has the true stacks, or marks them as inferred" {
	local losing_data=(lossy overflow "${SNAPSHOTS[@]}")
	local lacking_code=(compressed insmod no-kcore seccomp)
	local guessing_tasks=user-tsc-only
	# One stack is deeper than is compared, and a wild return keeps the frame whose slot it popped.
	local dying=(dying dying-user)
	holds_for_all_but has_true_stacks "${losing_data[@]}" "${lacking_code[@]}" $guessing_tasks \
		"${dying[@]}" per-thread
}

@test "the mitigations that the boot asked for have run" {
	local thunks=
	needs mixed
	case $RECORDINGS in
	*-stuff) thunks='^call_depth_return_thunk$' ;;
	*-default) thunks='^__x86_indirect_.*thunk_rax$' ;;
	*) skip "it asked for none" ;;
	esac
	decode report mixed --json --top all | jq -r '.events[0].rows[].symbol' | grep "$thunks"
}

@test "workers build the call trees that following each step gives, without a stray return" {
	local name
	needs mixed task
	for name in mixed task; do
		decode report "$name" --tree --json --top all >tree.json
		json_is '.quality.stack_repairs.stray_returns' 0 <tree.json
		"$BUILD/tests/stacks/ptdecode-stepwise" report --buildid-dir "$RECORDINGS/.debug" \
			--binary "$RECORDINGS/symfs/usr/local/bin" "$RECORDINGS/$name" --tree --json --top all |
			cmp - tree.json
	done
}

# The workload's pingpong() and its child read and write a pipe 100 times each.
@test "what is called through a retpoline or its padding has its calls" {
	local option
	needs task
	for option in --quiet --children; do
		decode report task --json "$option" --symbols pipe_read,pipe_write |
			json_is '[.events[0].rows[] | select(.symbol | test("^pipe_")) | .calls]' '[200,200]'
	done
}

@test "a sleep in a trace of one process lies in the scheduler, and not in what stops the trace" {
	needs task
	decode latency task --json | jq -e '[.functions[] | select(.off_cpu_ns > 1e6) | .symbol] |
		any(. == "__schedule") and all(test("sched_out") | not)'
}

@test "a child's timeline lies under the frames that it inherits" {
	needs task
	decode export task --format chrome --min-duration 2us -o timeline.json
	"$ROOT/tests/cli/slices.py" timeline.json >slices
	awk '$5 == "ret_from_fork" { seen++; empty += $2 == $3 } END { exit !seen || empty }' slices
}

@test "--last-calls shows what a thread did before the return buffer was filled" {
	needs mixed
	decode script mixed --comms red --last-calls 30 | cut -f2 | sed 's/^ *//' >calls
	[[ $(grep -cx __switch_to_asm calls) == 1 && $(grep -c ^__pfx_ calls) == 0 ]]
}

@test "no function is named by the mark of a section" {
	needs mixed
	decode report mixed --json --top all | jq -e '[.events[0].rows[].symbol] |
		length > 1000 and all(test("_text_(start|end)$|_thunk_array$") | not)'
}
