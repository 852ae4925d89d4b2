#!/usr/bin/env bats
# Whole programs on a real kernel, through the commands. The counts are stated in their sources.
load common

# calls_are CASE EXPECTED OPTION...: the rows of a report, as an object of functions and their calls
calls_are() {
	decode report "$1" --json "${@:3}" |
		json_is '.events[0].rows | sort_by(.symbol) | map({(.symbol): .calls}) | add' "$2"
}

@test "each request to a server is counted once, by every command" {
	needs server
	calls_are server '{"checksum":100}' --comms worker --symbols checksum
	decode latency server --json --symbols checksum | json_is '.functions[0].calls' 100
	decode annotate server --symbols checksum | grep 'entered 100 times'
	decode export server --format lcov --dsos server | grep -x FNDA:100,checksum
	decode export server --format chrome -o timeline.json
	"$ROOT/tests/cli/slices.py" timeline.json >slices
	[[ $(grep -c '^worker .* checksum$' slices) == 100 ]]
}

@test "a server's system calls lie under the functions that made them" {
	needs server
	decode export server --format folded -o folded
	grep -q '^worker;.*;serve;.*send.*;do_syscall_64.*;tcp_sendmsg_locked ' folded
	grep -q '^client;.*;main;.*connect.*;do_syscall_64.*;tcp_v4_connect ' folded
}

@test "generated code has the names of its jitdump, also where it was replaced" {
	needs jit
	calls_are jit '{"first":1,"second":1,"third":1,"tick":600}' --symbols first,second,third,tick
	decode export jit --format folded | sed -n 's/.*;main;\([a-z]*\);tick [0-9]*$/\1/p' |
		sort | diff - <(printf '%s\n' first second third)
}

@test "each program of a shell's pipelines starts as often as it was run" {
	needs shell
	decode report shell --json --symbols __libc_start_call_main --sort comm |
		json_is '.events[0].rows | sort_by(.comm) | map({(.comm): .calls}) | add' \
			'{"dash":1,"gzip":4,"ls":2,"sed":2,"sort":2,"uniq":2,"wc":2}'
}

@test "a bundle of a kernel's trace gives the same report anywhere" {
	needs jit
	decode pack jit -o bundle.tar.zst
	decode report jit --json --top all | jq .events >expected
	ptdecode report bundle.tar.zst --json --top all | jq .events | diff expected -
}

@test "call trees hold every instruction that ran, however the work is divided" {
	needs server
	local ran
	ran=$(zstdcat "$RECORDINGS/server.truth.zst" | wc -l)
	decode export server --format folded -j1 -o whole
	decode export server --format folded -j16 --chunk-size 1 | cmp whole -
	[[ $(awk '{ sum += $NF } END { print sum }' whole) == "$ran" ]]
	decode export server --format callgrind | grep -E "^(summary|totals): $ran( |$)"
}

# ends_of CASE: the threads of dying.c that died, and the line of each fault
ends_of() {
	decode tail "$1" --json | jq -r '.threads[] | select(.fault or .reason == "abort" or .comm == "alarm") |
		[.comm, .reason, .fault.proven, .fault.exception, .fault.at.source[0].line] | map(. // "-") | join(" ")' |
		sed '/^overflow/s/ [0-9]*$//' | sort
}

marked() {
	grep -nF "/* $1 */" "$ROOT/tests/ptvm/programs/dying.c" | cut -d: -f1
}

@test "the kernel's trace proves each fault, and that a signal from a timer is none" {
	needs dying
	ends_of dying | diff - <(
		cat <<-EOF
			abort abort - - -
			alarm killed - - -
			divide fault true divide_error $(marked divide)
			handled exit true page_fault $(marked load)
			load fault true page_fault $(marked load)
			null fault true page_fault $(marked null)
			overflow fault true page_fault
			smash fault true page_fault $(marked smash)
			trap fault true invalid_op $(marked trap)
			wild fault true page_fault $(marked null)
		EOF
	)
}

@test "without the kernel, and in a snapshot, the faulting line is named too" {
	needs dying-user dying-snapshot
	ends_of dying-user | grep -x "null fault true - $(marked null)"
	ends_of dying-user | grep -x "load fault - - $(marked load)"
	[[ $(ends_of dying-snapshot) == "load fault - - $(marked load)" ]]
}
