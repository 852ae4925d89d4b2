#!/usr/bin/env bats
# How threads ended. The lines to expect are marked by comments in the programs' sources.
load common
load schemas

SOURCE=$ROOT/tests/ptvm/programs/dying.c

# trace NAME 'PTGEN-OPTIONS' COMMAND...: a recording in $BATS_FILE_TMPDIR/NAME
trace() {
	local out=$BATS_FILE_TMPDIR/$1
	(ulimit -c 0 && qemu-x86_64 -s 3000000 -plugin "$BUILD/tests/ptgen/ptlog.so,out=$out.log" "${@:3}") \
		&>/dev/null || true
	# shellcheck disable=SC2086
	ASAN_OPTIONS=detect_leaks=0 "$BUILD/tests/ptgen/ptgen" --out "$out" $2 "$out.log"
}

setup_file() {
	local way dying=$BATS_FILE_TMPDIR/dying
	# Without the C library's debug information, which takes long to read.
	gcc -g -O2 -pthread -static -o "$dying" "$SOURCE"
	for way in load null wild smash divide trap abort overflow handled; do
		trace $way '' "$dying" $way
	done
	trace threads '--cpus 3 --cyc --psb-period 0 --slice 20 --irq 5' "$dying" load 40
	trace exit '--cpus 2 --task-switch' "$dying" exit 2
}

# on RECORDING COMMAND [OPTION...]
on() {
	ptdecode "$2" -q --symfs "$BATS_FILE_TMPDIR/$1/symfs" "$BATS_FILE_TMPDIR/$1/perf.data" "${@:3}"
}

# line COMMENT [FILE]
line() {
	grep -nF "/* $1 */" "${2:-$SOURCE}" | cut -d: -f1
}

# first RECORDING FILTER EXPECTED: of the thread that is listed first
first() {
	on "$1" tail --json | json_is ".threads[0] | $2" "$3"
}

@test "after a fault, the instruction, its line and the stack with inlined frames are named" {
	first load '[.reason, .inferred, .fault.kind, .fault.proven, .fault.at.source[0].line]' \
		"[\"fault\",true,\"instruction\",false,$(line load)]"
	first load '[.stack[0:2][].source[] | [.function, .line]]' \
		"[[\"value_of\",$(line load)],[\"sum_list\",$(line 'calls value_of')],[\"load\",$(line 'calls sum_list')]]"
	first divide '[.fault.disasm[0:4], .fault.at.source[0].line]' "[\"idiv\",$(line divide)]"
	first trap '[.inferred, .fault.proven, .fault.disasm, .lines[-1].line]' "[false,true,\"ud2\",$(line trap)]"
	on load tail >text
	grep -Fx 'Thread 4001 (dying): probably faulted [inferred]' text
	grep -F "Stopped at dying.c:$(line load), in value_of: movq 8(" text
}

@test "the last lines have their text, and a loop is folded with its count" {
	first load '.lines | [.[-1].text, (map(.repeat // empty) | last | .times)]' \
		'["return node->value; /* load */",100]'
	on load tail --lines 6 | grep -E '^  100x \|  dying.c'
	first load '.lines | length' 12
}

@test "a source file that has changed since it was compiled is warned of" {
	mkdir src
	cp "$SOURCE" src
	touch -d tomorrow src/dying.c
	run -0 ptdecode tail --source-dir src --symfs "$BATS_FILE_TMPDIR"/null/{symfs,perf.data}
	[[ $output == *'dying.c is newer than'* ]]
}

@test "a branch to where nothing is mapped is proven, named by its line, and no gap" {
	local fault='[.fault.kind, .fault.proven, .fault.target, .fault.at.source[0].line, .stack[2].symbol]'
	first null "$fault" "[\"call\",true,\"0x0\",$(line null),\"run\"]"
	first wild "$fault" "[\"call\",true,\"0x1234\",$(line null),\"wild\"]"
	first smash "$fault" "[\"return\",true,\"0x4141414141\",$(line smash),\"run\"]"
	on null tail | grep -Fx "  Call through a null pointer at dying.c:$(line null), in null"
	on null check
	on null report --json | jq -e --slurpfile truth "$BATS_FILE_TMPDIR/null/truth.json" \
		'.events[0].total == $truth[0].tids["4001"].instructions'
}

@test "script prints perf's error for a call through a null pointer" {
	cd "$BATS_FILE_TMPDIR/null"
	perf script --symfs symfs --itrace=be -F time,ip,addr,flags --ns >"$BATS_TEST_TMPDIR/perf.txt"
	on null script --itrace=be -F time,ip,addr,flags --ns | cmp - "$BATS_TEST_TMPDIR/perf.txt"
}

@test "an abort, an overflow and a fault before a handler are told apart" {
	first abort '[.reason, .inferred, .syscall.name, .lines[-1].line]' "[\"abort\",false,\"tgkill\",$(line abort)]"
	# Each frame takes 500 bytes and a few, of a stack of 3 MB or more.
	first overflow '[.fault.looks_like_overflow, .depth > 5000, .stack[1].source[0].line, .stack[2].symbol]' \
		"[true,true,$(line recurses),\"run\"]"
	first overflow '.depth - .stack[1].repeat.times + 1 - (.stack | length)' 0
	first handled '[.reason, .fault.handled, .fault.at.source[0].line, .lines[-1].line]' \
		"[\"exit\",true,$(line load),$(line handler)]"
}

@test "the thread that died comes first, and idle ones are one group" {
	on threads tail --json >json
	json_is '.threads | group_by(.group) | map([length, .[0].reason, .[0].syscall.name, .[0].lines[-1].line])' \
		"[[1,\"fault\",null,$(line load)],[1,\"killed\",\"futex\",$(line waits)],[40,\"killed\",\"futex\",$(line idles)]]" <json
	json_is '.threads | [.[0].tid] == (.[1:] | map(.killed_by) | unique)' true <json
	on threads tail --json -j3 --chunk-size 1 | cmp - json
	on threads tail | grep -E '^40 threads like [0-9]+ \(dying\): killed when 4042 ended, in futex \[inferred\]$'
	on threads tail --top 1 | grep -Fx '41 more threads; --top all shows them'
	on threads tail --json --tid 4001 | json_is '.threads | map([.tid, .killed_by])' '[[4001,4042]]'
	on threads tail --json --symbols idle | json_is '.threads | length' 40
	first exit '[.reason, .syscall.name, .lines[-1].line]' "[\"exit\",\"exit_group\",$(line exit)]"
	on exit tail --json | json_is '.threads[1:] | map([.reason, .inferred]) | unique' '[["killed",false]]'
}

@test "with --time, a thread is shown as it stood then, and what came later is not told" {
	local depth window
	on overflow tail --json >json
	depth=$(jq '.threads[0].depth' json)
	window=$(jq -r '.threads[0].time' json | awk '{ printf ",%.9f", $1 - 5e-6 }')
	on overflow tail --json --time "$window" | jq .threads >json
	json_is "map([.reason, .exited, .stack[0].symbol, .depth > 100 and .depth < $depth])" \
		'[["running",false,"overflow",true]]' <json
	on overflow tail --json --time "$window" -j3 --chunk-size 1 | jq .threads | cmp - json
}

@test "threads that live on are blocked, preempted, running or lost" {
	scenario <<-'EOF'
		code    waits:: mov $202, %r9d; nop; mov %r9d, %eax; syscall
		        spins:: nop;  load: mov (%rdi), %eax
		        lost:: jnz lost
		task    a tid=1
		task    b tid=2
		task    c tid=3
		task    d tid=4
		cpu     0 a
		trace   psb+ tsc=1000; tip.pge waits; tip.pgd; tsc 2000; tip.pge spins; fup load; tip.pgd
		trace   tsc 3000; tip.pge spins; fup load; tip.pgd
		at      1500 switch b; 2500 switch-out c preempted; 2501 switch-in c
		cpu     1 d
		trace   psb+ tsc=1000; tip.pge lost; tnt T; ovf
	EOF
	collect tail tail --symfs symfs
	json_is '.threads | map([.tid, .reason, .syscall.name // .gap_cause, .lines[-1].symbol])' \
		'[[3,"running",null,"spins"],[4,"gap","overflow","lost"],[2,"preempted",null,"spins"],[1,"blocked","futex","waits"]]' <output
	ptdecode tail -q --symfs symfs | grep -F 'compile with -g'
	ptdecode tail -q --symfs symfs --json --time 0,0.0000012 |
		json_is '.threads | map([.tid, .reason])' '[[4,"gap"],[1,"syscall"]]'
}

# stopped_at INSTRUCTION [HANDLER [LAST]]: a thread is interrupted there, and exits
stopped_at() {
	scenario <<-EOF
		code    main:: nop;  stop: $1
		${2:+kernel}
		${2:+code    asm_exc_page_fault:: call $2; call ${3:-do_exit}}
		${2:+code    do_exit:: nop;  schedule:: nop}
		${2:+code    force_sig_info_to_task:: ret}
		${2:+code    map_page:: ret}
		cpu     0
		trace   psb+ tsc=1000; tip.pge main; fup stop
		trace   ${2:+tip asm_exc_page_fault; tnt T; fup ${3:-do_exit};} tip.pgd
		at      2000 exit
	EOF
	ptdecode tail -q --json --symfs symfs | jq -c '.threads[0] | [.reason, .inferred, .fault.exception]'
}

@test "an interrupt is not taken for a fault where the instruction or the kernel tells otherwise" {
	[[ $(stopped_at 'movl (%rdi), %eax') == '["fault",true,null]' ]]
	[[ $(stopped_at 'movl 0, %eax') == '["fault",true,null]' ]]
	[[ $(stopped_at 'addl %ecx, %eax') == '["killed",true,null]' ]]
	[[ $(stopped_at 'movl main(%rip), %eax') == '["killed",true,null]' ]]
	[[ $(stopped_at 'movl (%rdi), %eax' force_sig_info_to_task) == '["fault",false,"page_fault"]' ]]
	[[ $(stopped_at 'movl (%rdi), %eax' map_page) == '["killed",false,null]' ]]
	[[ $(stopped_at 'movl (%rdi), %eax' map_page schedule) == '["gap",false,null]' ]]
}

@test "a thread in a signal handler has no fault if another ended the process" {
	scenario <<-'EOF'
		code    work:: nop;  load: mov (%rdi), %eax
		        handler:: mov $34, %eax; syscall
		        quit:: mov $231, %eax; syscall
		task    a tid=1
		task    b tid=2 thread-of=a
		cpu     0 a
		trace   psb+ tsc=1000; tip.pge work; fup load; tip.pgd; tip.pge handler; tip.pgd
		at      3000 exit
		cpu     1 b
		trace   psb+ tsc=2000; tip.pge quit; tip.pgd
		at      3000 exit
	EOF
	ptdecode tail -q --symfs symfs --json |
		json_is '.threads | map([.tid, .reason, .killed_by, .fault])' '[[2,"exit",null,null],[1,"killed",2,null]]'
}

@test "tail needs a trace" {
	build_app
	sampled <<<$'event cycles\nsample ip=0x401000'
	run -1 ptdecode tail
	[[ $output == *'record with -e intel_pt//u'* ]]
}

# bats test_tags=slow
@test "the JSON of tail is what its schema describes" {
	local name
	for name in null overflow handled threads; do
		collect tail tail --symfs "$BATS_FILE_TMPDIR/$name/symfs" "$BATS_FILE_TMPDIR/$name/perf.data"
	done
	collect tail tail --symfs "$BUILD/cases/kernel-damaged/symfs" "$BUILD/cases/kernel-damaged/perf.data"
	all_valid
}
