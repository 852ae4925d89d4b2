#!/usr/bin/env bats
# Why calls were slow. The answers are in programs/slow_calls.c, or in the packets of a scenario.
# shellcheck disable=SC2016,SC2154
load common
load counted
load schemas

COUNTED=$ROOT/tests/cli/programs/slow_calls.c

# simulate FOLDER [OPTION...]: with the interrupts and switches of a busy machine.
simulate() {
	ASAN_OPTIONS=detect_leaks=0 "$BUILD/tests/ptgen/ptgen" --out "$1" --cpus 2 --slice 400 --irq 100 \
		--psb-period 0 "${@:2}" "$BATS_FILE_TMPDIR/log"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -g -static -o app "$COUNTED"
	qemu-x86_64 -cpu max -plugin "$BUILD/tests/ptgen/ptlog.so,out=log" "$PWD/app"
	simulate cyc --cyc
	simulate mtc
}

# latency FOLDER [OPTION...]
latency() {
	ptdecode latency "$BATS_FILE_TMPDIR/$1/perf.data" "${@:2}"
}

at() {
	echo "slow_calls.c:$(line_of "$1")"
}

first_causes() {
	latency "$@" --symbols 'with_*' --json |
		jq -r '.functions[] | "\(.symbol): \(.causes[0].calls) \(.causes[0].text)"' |
		grep -v 'with_shared_callee\|with_signal' | sort
}

@test "the planted cause comes first, with its line, by each measure and timing" {
	local rare='which 4 of 1,000 calls do'
	cat >expected <<-EOF
		with_branch: 4 the branch at $(at 'for a miss') in with_branch went one way 100 times, and usually 2
		with_callee: 4 compact, called at $(at 'calls compact'), $rare
		with_copied_call: 4 the loop at $(at 'loop of work') in work turned 5,000 times, and usually 5
		with_copied_loop: 4 the loop at $(at 'tries again') in with_copied_loop turned 400 times, and usually 1
		with_inlined: 4 sweep (inlined in with_inlined), entered at $(at 'enters sweep'), $rare
		with_longer_loop: 4 the loop at $(at 'loop of work') in work turned 5,000 times, and usually 30
		with_outer_loop: 4 the loop at $(at 'loop of rows') in with_outer_loop turned 200 times, and usually 3
		with_pointer: 4 compact, called at $(at 'by a pointer'), $rare
		with_rarer_path: 4 compact, called at $(at 'compacts in flush'), $rare
		with_recursion: 4 recursion in descend: it ran 2,000 times, and usually 5
		with_scan: 4 scan (inlined in with_scan), entered at $(at 'enters scan'), $rare
		with_switch: 4 scan (inlined in with_switch), entered at $(at 'scans for an instruction'), $rare
	EOF
	first_causes cyc | diff expected -
	first_causes mtc | diff expected -
	first_causes mtc --by cpu | diff expected -
	first_causes mtc --by instructions | diff expected -
	latency cyc --symbols with_signal --by cpu --json |
		json_is '[.functions[0].causes[] | select(.kind == "signal") | [.handler, .calls]]' '[["on_signal",4]]'
	latency cyc --symbols nudge --by cpu --json |
		json_is '[.functions[0].causes[] | select(.kind == "signal").handler]' '["on_nudge"]'
}

@test "a cause has the branch that leaves the usual path, and its stack" {
	latency cyc --symbols with_inlined,with_longer_loop,with_switch >text
	[[ $(grep -cx "     Leaves the usual path at $(at 'picks the instruction') in with_switch" text) == 1 ]]
	grep -x "     Leaves the usual path at $(at 'tests for sweep') in with_inlined" text
	grep -x "     with_longer_loop $(at 'gives more work') > work $(at 'loop of work')" text
	grep -E '^  1\. 4 calls, \+[0-9.]+ us each: sweep' text
}

@test "a function that two causes share gives neither the stack of the other" {
	latency mtc --symbols with_shared_callee --by instructions --json >causes.json
	jq -e '.functions[0].causes | length == 2' causes.json
	jq -e --argjson line "$(line_of 'dispatches compact')" \
		'all(.functions[0].causes[].stack; (.[0].line == $line) != any(.symbol == "reindex") or length == 2)' \
		causes.json
}

@test "causes do not change the times, and are the same for any number of workers" {
	latency mtc --json --top all | jq -c '.functions[] | select(.symbol == "work")' >listed
	latency mtc --json --symbols work | jq -c '.functions[0] | del(.histogram, .slowest, .slow, .typical, .causes)' |
		diff listed -
	latency cyc --json --symbols 'with_*,descend' -j1 >serial
	latency cyc --json --symbols 'with_*,descend' -j3 --chunk-size 4096 | cmp serial
}

@test "--explain shows exactly one call beside a typical one" {
	collect latency latency "$BATS_FILE_TMPDIR/cyc/perf.data" --symbols with_callee --by instructions --explain 2
	json_is '[.explanation.nodes[] | select(.symbol) | [.depth, .symbol, .slow.calls, .typical.calls]]' \
		'[[0,"with_callee",1,1],[1,"work",1,1],[1,"compact",1,0],[2,"work",1,0]]' <output
	jq -e '.functions[0].slowest[1] as $call | .explanation | .slow.start == $call.start and
		(.nodes[0].slow | [.ns, .instructions]) == [$call.ns, $call.instructions]' output
	latency cyc --symbols with_inlined --by cpu --explain 4 --inline | grep -E -- '`-sweep \(inlined\)$'
	collect latency latency "$BATS_FILE_TMPDIR/mtc/perf.data" --symbols 'with_*'
	all_valid
}

@test "--explain says what it needs" {
	run -2 latency cyc --explain 1
	[[ $output == *'name it with --symbols'* ]]
	run -1 latency cyc --explain 1 --symbols with_callee,with_branch
	[[ $output == *with_branch*with_callee* || $output == *with_callee*with_branch* ]]
	run -1 latency cyc --explain 2 --symbols main
	[[ $output == *'only 1 of the calls'* ]]
	run -2 latency cyc --explain 1001 --symbols work
}

@test "an inlined function is timed if no other has its name" {
	latency mtc --symbols sweep --by instructions --json >sweep.json
	jq -e '.functions[0] | .inlined and .calls == 4 and .p50_instructions > 3 * 3000' sweep.json
}

@test "without lines, causes have offsets, and say what would give more" {
	objcopy --strip-debug "$BATS_FILE_TMPDIR/app" app
	qemu-x86_64 -cpu max -plugin "$BUILD/tests/ptgen/ptlog.so,out=log" "$PWD/app"
	BATS_FILE_TMPDIR=$PWD simulate .
	ptdecode latency --symbols with_callee >text
	grep -E ' compact, called at with_callee\+0x[0-9a-f]+, which 4 of 1,000 calls do$' text
	grep 'build app with -g' text
}

# main calls `serve` twenty times, which calls `load` and then `send`. Each call takes 100 ns, but the
# fifth and every fourth after it have the packets of SLOW in `load`, or those of SLOW_SEND in `send`.
# The shell expands RECORDS with `t` as the call's start. usage: twenty_calls SLOW SLOW_SEND [RECORDS]
twenty_calls() {
	local i t=2000 packets='' records=''
	for ((i = 0; i < 20; i++, t += 100)); do
		if ((i % 4 || !i)); then
			packets+="tnt N; cyc 100; tnt N; tnt T; tip.pgd; tip.pge sent; tnt TTT; "
		else
			packets+="tnt N; cyc 100; tnt N; $1; tnt T; tip.pgd; $2; tip.pge sent; tnt TTT; "
			records+="$(eval echo "\"${3:-}\"")"
			t=$((t + 5000))
		fi
	done
	scenario <<-EOF
		set     nonturbo=1
		code    main:: call serve; jnz main; ud2
		        serve:: jz 1f; 1: call load; call send; ret
		        load:: jz touch; nop; touch: mov (%rax), %rax; ret
		        send:: syscall; sent: ret
		task    app
		task    other
		cpu     0 app
		trace   psb+ tsc=2000 cbr=1; tip.pge main; $packets fup main; tip.pgd
		${records:+at $records}
	EOF
}

causes_of_serve() {
	ptdecode latency --symfs symfs --symbols serve --json "$@" |
		jq -r '.functions[0].causes[] | "\(.calls) \(.excess_ns / .calls | round) \(.kind) \([.stack[].symbol] | join(">"))"'
}

@test "the same instructions, a system call, a wait and a fault are causes too" {
	twenty_calls 'cyc 5000' pad
	[[ $(causes_of_serve) == '4 5000 slower serve>load' ]]
	twenty_calls pad 'cyc 5000'
	[[ $(causes_of_serve) == '4 5000 syscall serve>send' ]]
	twenty_calls pad 'cyc 5000' '$((t + 200)) switch other; $((t + 5000)) switch app;'
	[[ $(causes_of_serve) == '4 4800 wait serve>send'* ]]
	[[ $(causes_of_serve --by cpu) != *wait* ]]
	ptdecode latency --symfs symfs --symbols serve --explain 1 | grep -E '^ *4.80 us +- .*-\[off CPU\]$'
	twenty_calls 'fup touch; tip.pgd; cyc 5000; tip.pge touch' pad
	[[ $(causes_of_serve) == '4 5000 fault serve>load' ]]
	ptdecode latency --symfs symfs --symbols serve | grep 'a fault (inferred) at load+0x3,'
}

@test "a trace without times has causes by instructions" {
	scenario <<-EOF
		code    main:: call spin; jnz main; ud2
		        spin:: nop; jnz spin; ret
		trace   psb+; tip.pge main; (tnt TNTT;)*9 (tnt T;)*99 tnt NTT; fup main; tip.pgd
	EOF
	run -1 ptdecode latency --symfs symfs --symbols spin
	[[ $output == *'--by instructions'* ]]
	ptdecode latency --symfs symfs --symbols spin --by instructions |
		grep -x '  1. 1 call, +196 instructions: the loop at spin+0x1 turned 100 times, and usually 2'
}

# trace_source SOURCE COMPILER...: traces a program of programs/ into the current folder.
trace_source() {
	COUNTED=$ROOT/tests/cli/programs/$1
	"${@:2}" -g -o app "$COUNTED"
	qemu-x86_64 -cpu max -plugin "$BUILD/tests/ptgen/ptlog.so,out=log" "$PWD/app"
	BATS_FILE_TMPDIR=$PWD simulate . --cyc
}

# first_cause_is FUNCTION KIND MARK: the first cause has the marked line on its stack, and is rare.
first_cause_is() {
	ptdecode latency --symbols "$1" --json |
		jq -e --arg kind "$2" --argjson line "$(line_of "$3")" '.functions[0].causes[0] |
			(.kind | test($kind)) and .calls < 20 and any(.stack[:.subject + 1][]; .line == $line)'
}

@test "a search ends at a cycle of parts, and inlined calls make no tree deeper than a stack" {
	trace_source deep_calls.c gcc -O2 -static
	first_cause_is serve path '/* enters pong'
	ptdecode latency --symbols explore --by instructions --inline --explain 1 --json |
		json_is '[.explanation.nodes[] | select(.symbol).depth] | max + 1' 4096
}

# bats test_tags=slow
@test "in C++: a virtual call, an inlined sort and an exception" {
	trace_source slow_store.cc g++ -O2
	first_cause_is Table::get path '// decodes'
	first_cause_is Table::touch path '// trims'
	first_cause_is Table::find path '// throws'
}

# bats test_tags=slow
@test "in Rust: an inlined method, a longer iteration and an error" {
	trace_source slow_index.rs rustc -O
	first_cause_is Index::add path '// rebalances'
	first_cause_is receive loop '// sums'
	first_cause_is slow_index::parse path '// complains'
}

# bats test_tags=slow
@test "in threaded C: a longer list, a periodic check and a sleep" {
	trace_source slow_pool.c gcc -O2 -pthread
	first_cause_is look_up loop '/* searches'
	first_cause_is commit path '/* audits'
	first_cause_is submit 'wait|syscall' '/* backs off'
	# A wait counts for its line in a profile too.
	ptdecode report --weight elapsed --own-code --sort symbol,srcline --top all |
		grep -E -- "- +- +\[untraced system call\] +slow_pool.c:$(grep -n nanosleep "$COUNTED" | cut -d: -f1)$"
}
