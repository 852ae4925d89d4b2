# The commands that rest on call stacks, on generated cases.
load common

# on CASE COMMAND...
on() {
	ptdecode "${@:2}" --quiet --symfs "$BUILD/cases/$1/symfs" "$BUILD/cases/$1/perf.data"
}

# Only stacks see a thread's last call if the trace ends before its first instruction.
@test "--children keeps the counts of the flat report, for traces and samples" {
	local case rows='[.events[].rows[] | select(.self > 0) | [.tid, .dso, .symbol, .self, .calls]] | sort'
	for case in multi kernel overflow lbr16; do
		on "$case" report --json --sort tid,dso,symbol | jq -c "$rows" >flat
		on "$case" report --json --sort tid,dso,symbol --children | jq -c "$rows" >children
		jq -se 'transpose | map(select(.[0] != .[1])) | all(.[1] == (.[0] | .[4] += 1)) and
			length == (map(.[0][0]) | unique | length)' flat children
		[[ $(jq length flat) -gt 100 ]]
	done
}

@test "stacks are the same for any workers and chunks" {
	local case command
	for case in kernel overflow; do
		for command in 'report --tree --top all' 'latency --top all' 'script --itrace=i1000ig'; do
			# shellcheck disable=SC2086 # a command and its options
			on "$case" $command -j1 >serial
			# shellcheck disable=SC2086
			on "$case" $command -j3 --chunk-size 1 >parallel
			cmp serial parallel
		done
	done
}

@test "script keeps a thread's stack across CPUs, and labels what it infers" {
	on multi script --itrace=i1000ig256 --json >multi.json
	jq -se 'map(select(.stack)) | length > 1000 and all(.[].stack[]; .origin == "traced") and
		all(.[].stack[-1]; .dso | contains("libc") | not)' multi.json
	on overflow script --itrace=i1000ig >overflow.txt
	grep -qF ' [inferred]' overflow.txt
	grep -qF ' [tail call]' overflow.txt
}

@test "--last-insns and --last-calls are the end of each thread's whole listing" {
	on kernel script --tid 4002 --itrace=i1i -F tid,ip | tail -5000 >expected
	on kernel script --tid 4002 --last-insns 5000 -F tid,ip | grep -v 'did not complete' | cmp - expected
	[[ $(on multi script --last-calls 7 -F tid | sort | uniq -c | awk '{ print $1 }' | xargs) == '7 7 7' ]]
}

@test "--last-calls is indented alike for any chunks, and mixes with other samples and filters" {
	local case
	for case in kernel multi; do
		on "$case" script --last-calls 300 -j1 >serial
		on "$case" script --last-calls 300 -j3 --chunk-size 1 | cmp - serial
	done
	on multi script --tid 4002 --itrace=c -F tid,ip,addr | tail -900 >expected
	on multi script --tid 4002 --last-calls 900 -F tid,ip,addr | cmp - expected
	on multi script --tid 4002 --itrace=i1i --symbols malloc -F tid,ip | tail -90 >expected
	on multi script --tid 4002 --last-insns 90 --symbols malloc -F tid,ip | grep -v 'did not complete' |
		cmp - expected
	[[ -s expected ]]
}

@test "what is said of sampled stacks is said of those that pass the filters" {
	local tid samples
	tid=$(on lbr16 report --json --sort tid | jq '.events[0].rows[0].tid')
	for filter in "--tid=$tid" --dsos=libc.so.6; do
		samples=$(on lbr16 report --json "$filter" | jq '.events[0].samples')
		on lbr16 report --json --tree "$filter" |
			jq -e ".quality | .stacks.count == $samples and .sample_records > $samples"
	done
	cd "$BUILD/cases/lbr16"
	run -0 ptdecode script --tid 1 --symfs symfs
	[[ $output == *'nothing passes'* && $output != *stacks* ]]
}

# main() calls work(), which makes a system call, calls leaf() and is interrupted for good.
ending() {
	scenario <<-'EOF'
		code    main:: call work
		        work:: syscall;  on: call leaf;  back: nop;  fault: nop
		        leaf:: ret
		task    app
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; tip.pgd; tip.pge on; tnt T; fup fault; tip.pgd
	EOF
}

@test "--last-calls names what is no call, and gives source lines on request" {
	ending
	ptdecode script --symfs symfs --last-calls 9 | cut -f2 | sed 's/^ *//' >found
	printf '%s\n' work '[system call at work+0x0]' leaf '[interrupted at work+0x8]' | diff - found
	ptdecode script --symfs symfs --last-calls 2 -F +srcline | grep -E '^  app\[[0-9a-f]+007\]$'
}

@test "--last-insns shows stacks, in which a call that ends its function is named by it" {
	local style
	ending
	for style in perf repaired; do
		ptdecode script --symfs symfs --last-insns 1 --itrace=g --stacks "$style" -F ip,sym |
			awk '$2 ~ /^(work|main)$/ { print $2 }' | xargs >"$style.txt"
	done
	[[ $(<repaired.txt) == 'work main work main' && $(<perf.txt) == work* ]]
}

@test "--last-insns ends with the instruction that did not complete, and marks it" {
	ending
	ptdecode script --symfs symfs --last-insns 1 -F ip,sym,symoff | awk '{ $1 = ""; print }' >found
	printf ' %s\n' work+0x7 'work+0x8 [did not complete: a fault or an interrupt]' | diff - found
	ptdecode script --symfs symfs --last-insns 1 --json |
		json_is 'select(.kind) | [.kind, .symbol_offset]' $'["instruction","0x7"]\n["interrupted","0x8"]'
}

@test "a call through a null pointer is no gap, also if a handler returns to it" {
	scenario <<-'EOF'
		code    main:: call *%rax; ud2
		        handler:: syscall
		cpu     0
		trace   psb+ tsc=1000; tip.pge main; tip 0 form=6; fup 0 form=6; tip.pgd
		trace   tip.pge handler; tip.pgd; tip.pge 0 form=6; fup 0 form=6; tip.pgd
	EOF
	ptdecode check --symfs symfs | grep -F 'no gaps'
	ptdecode script --symfs symfs --json --itrace=be | jq -es 'all(.type != "gap")'
	ptdecode script --symfs symfs --last-calls 9 | grep -F '[call through a null pointer at main+0x0]'
	[[ $(ptdecode script --symfs symfs --last-insns 9 | grep -cF '[fault: no code is mapped here]') == 2 ]]
}

@test "--last-calls and --last-insns refuse what would make them something else" {
	local options
	for options in --itrace=b --itrace=i100us --last-calls=2 --no-itrace --itrace=q; do
		run -2 ptdecode script --last-insns 2 "$options"
	done
	run -2 ptdecode script --last-calls 2 --itrace=g
}

@test "--children says how much of a row is inferred" {
	load stacked
	with_a_gap
	ptdecode report --quiet --symfs symfs --children --json |
		json_is '[.events[0].rows[] | [.symbol, .inferred]]' '[["main",10],["work",0]]'
	ptdecode report --quiet --symfs symfs --children | grep -E ' Inferred '
}

@test "the end of a window of time is no cause for doubt" {
	on multi report --tree --time 50%-60% --json --top 1 | jq -e '.quality.stack_repairs.presumptions == 0'
}

@test "the window of a slow call holds that call, though its entry has the next packet's time" {
	scenario <<-'EOF'
		code    main:: jz main;  call work;  syscall
		        work:: jz work;  ret
		task    app
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; tnt TN; tsc 1100; tnt T; tsc 1500; tnt NT; tsc 1600; tip.pgd
	EOF
	local window
	window=$(ptdecode latency --symfs symfs --json --symbols work | jq -r '.functions[0].slowest[0].window')
	ptdecode latency --symfs symfs --json --symbols work --time "$window" |
		json_is '.functions[0] | [.calls, .max_ns]' '[1,400]'
}

@test "the cold part of a C++ function has a name of its own, but not in perf's text" {
	ending
	objcopy --redefine-sym leaf=_Z4worki.cold symfs/bin/app
	ptdecode report --symfs symfs --json | json_is '[.events[0].rows[].symbol] | sort' '["main","work","work.cold"]'
	[[ $(ptdecode script --symfs symfs --itrace=i1i -F ip,sym | awk '{ print $2 }' | sort -u | xargs) == 'main work' ]]
}

@test "a function is found by an alias or without its version, and a name that is not found is explained" {
	ending
	objcopy --redefine-sym leaf=leaf@@V1 --add-symbol __also=.text:5,function,local symfs/bin/app
	for case in '0 report --symbols' '1 report --callers' '0 latency --symbols'; do
		read -r if_absent command option <<<"$case"
		ptdecode "$command" "$option" leaf --symfs symfs --json | grep -F '"leaf@@V1"'
		ptdecode "$command" "$option" __also --symfs symfs --json | grep -F '"work"'
		run "-$if_absent" ptdecode "$command" "$option" wrok --symfs symfs
		[[ $output == *"did you mean 'work'"* ]]
	done
}

@test "report says whether samples have stacks, where that is news" {
	on lbr16 report | grep -F 'The samples have call stacks'
	sampled <<-'EOF'
		event cycles
		sample ip=0x1000
	EOF
	[[ $(ptdecode report 2>&1) != *stacks* ]]
	[[ $(ptdecode report --children 2>&1) == *'record with -g'* ]]
	[[ $(ptdecode report --tree 2>&1) == *'record with -g'* ]]
}

@test "report takes perf's habits, or says what to type instead" {
	cmp <(on single report) <(on single report --stdio -n --children --no-children)
	run -2 ptdecode report -g graph,0.5,caller
	[[ $output == *--tree* ]]
	run -2 ptdecode report --call-graph=none
}
