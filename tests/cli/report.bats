#!/usr/bin/env bats
# report on Intel PT, as a user meets it.
# shellcheck disable=SC2154
load common

# Two tasks on two CPUs. app runs 10 instructions, of which 6 are in work; tool runs 2.
two_tasks() {
	scenario <<-EOF
		program /bin/app $*
		code    main:: call _ZN5shape4workEi; call _ZN5shape4workEi; nop; done: syscall
		        _ZN5shape4workEi:: nop; nop; ret
		program /bin/tool at=0x800000
		code    other:: nop; syscall
		task    app app tid=100
		task    tool tool tid=200
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; tnt TT; tsc 1500; tip.pgd
		cpu     1 tool
		trace   psb+ tsc=3000; tip.pge other; tip.pgd
	EOF
}

total() {
	ptdecode report --symfs symfs --json "$@" | jq '.events[0].total'
}

@test "the text has a line on the recording, one on the decoding, and the functions" {
	two_tasks
	run --separate-stderr -0 ptdecode report --symfs symfs
	[[ $stderr == '' ]]
	[[ ${lines[0]} == 'perf.data: Intel PT trace of user code on 2 CPUs'* ]]
	[[ ${lines[1]} == 'Decoded 100.00% of '*', no gaps: 12 instructions'* ]]
	diff -b - <(printf ' %s\n' "${lines[@]:2}") <<-'EOF'
		 Instructions Share Calls Time Binary Function
		 6 50.00% 2 - app shape::work
		 4 33.33% 1 500 ns app main
		 2 16.67% 1 - tool other
	EOF
}

@test "each filter keeps what it names" {
	two_tasks
	[[ $(total --pid 200) == 2 && $(total --tid 100,200) == 12 && $(total --cpu 0) == 10 ]]
	[[ $(total --comms tool) == 2 && $(total --dsos app) == 10 && $(total --dsos /bin/tool) == 2 ]]
	[[ $(total --symbols shape::work) == 6 && $(total --symbols _ZN5shape4workEi,other) == 8 ]]
	[[ $(total --time 0.000002,) == 2 && $(total --time ,0.000002) == 10 ]]
	run --separate-stderr -0 total --symbols absent
	[[ $output == 0 && $stderr == *'nothing passes the filters'* ]]
}

@test "rows have the keys that were asked for, and --top says what it left out" {
	two_tasks
	ptdecode report --symfs symfs --json --sort comm,pid,cpu --top 1 | jq -e '.events[0]
		| .rows == [{comm: "app", pid: 100, cpu: 0, self: 10, calls: 3, self_ns: 500}]
		and .rows_left_out == 1 and .total == 12'
	ptdecode report --symfs symfs --percent-limit 40 | grep -x '50.00% in 2 more rows'
	run -2 ptdecode report --sort symbl
	[[ $output == *"unknown key 'symbl'"* ]]
}

@test "a missing binary is named with its build-id and the option that supplies it" {
	local id

	two_tasks
	id=$(readelf -n symfs/bin/app | awk '/Build ID/ { print $3 }')
	mv symfs/bin/app elsewhere
	run --separate-stderr -0 ptdecode report --symfs symfs --json
	[[ $stderr == *"/bin/app (build-id $id)"*--binary* ]]
	jq -e --arg id "$id" '.events[0].total == 2 and (.quality | .complete == false
		and .gaps == {missing_code: 1} and .decoded_percent < 100
		and (.missing_binaries | map([.dso, .build_id])) == [["/bin/app", $id]])' <<<"$output"
	[[ $(total --binary elsewhere) == 12 ]]
}

@test "a binary with another build-id is not used" {
	two_tasks stored=stale
	run --separate-stderr -0 total
	[[ $output == 2 && $stderr == */bin/app*build-id* ]]
}

@test "if nothing can be decoded the status is 1, and the JSON still says why" {
	two_tasks
	run --separate-stderr -1 ptdecode report --json
	[[ $stderr == *'no instruction of the trace could be decoded'* ]]
	jq -e '.quality.missing_binaries | length == 2' <<<"$output"
}

@test "what is no recording gets one line and status 1" {
	: >empty
	echo 'not a recording, though long enough to have a header' >text
	mkdir folder
	for file in empty text folder absent; do
		run --separate-stderr -1 ptdecode report "$file"
		[[ $output == '' && ${#stderr_lines[@]} == 1 && $stderr == "ptdecode: $file"* ]]
	done
}

@test "a bare stream needs only its images" {
	two_tasks
	ptdecode report --json --raw-pt raw/cpu0.pt --images raw/images.txt |
		jq -e '.events[0] | .total == 10 and (.rows[0] | has("self_ns") | not)'
}

@test "a stream with no PSB says so" {
	two_tasks
	tail -c +17 raw/cpu0.pt >headless.pt
	run -1 ptdecode report --raw-pt headless.pt --images raw/images.txt
	[[ $output == *'no PSB'* ]]
}

@test "a stripped binary has functions named by offset, and PLT stubs have their targets' names" {
	local case=$BUILD/cases/multi

	ptdecode report --json --symfs "$case/symfs" "$case/perf.data" --dsos sort | jq -e '
		.events[0] as $event | $event.rows | any(.symbol == "malloc@plt" and .calls > 0)
		and (map(select(.symbol == .offset) | .self) | add) > 0.9 * $event.total'
}

@test "on a terminal, rows fit its width" {
	scenario <<-EOF
		code    $(printf 'long%.0s' {1..30}):: start: syscall
		trace   psb+; tip.pge start; tip.pgd
	EOF
	COLUMNS=60 LINES=50 NO_COLOR=1 python3 "$ROOT/tests/cli/on-terminal.py" \
		ptdecode report --no-pager --symfs symfs | tr -d '\r' | tail -1 >row
	grep -F '...' row
	(($(wc -L <row) <= 60))
}

@test "SKL014 in a bare stream: the last direct branch before the code runs out has left" {
	scenario <<-EOF
		code    inside:: nop; jmp edge;  edge: jmp outside;  outside: nop
		trace   psb+ inside; tip.pgd
	EOF
	ptdecode report --json --raw-pt raw/tid100.pt --images raw/images.txt --cpu-model 6/94 |
		jq -e '.events[0].total == 3 and .quality.gaps == {} and .quality.erratum_repairs == 1'
	ptdecode report --json --raw-pt raw/tid100.pt --images raw/images.txt --cpu-model 6/61 |
		jq -e '.quality.gaps == {missing_code: 1}'
}

@test "with TSC packets alone, an interval in which tracing stopped goes to no function" {
	scenario <<-EOF
		code    start:: jz start; syscall
		cpu     0
		trace   psb+ tsc=1000; tip.pge start; tnt T; tsc 1100; tnt N; tip.pgd
		        tip.pge start; tnt T; tsc 9000; tnt T; tsc 9020; tnt N; tip.pgd
	EOF
	ptdecode report --json --symfs symfs | jq -e '.events[0].total_ns == 120'
}

@test "a per-CPU trace that cannot tell its tasks apart says so" {
	scenario <<-EOF
		set     switches=none
		code    start:: syscall
		cpu     0
		trace   psb+ tsc=100; tip.pge start; tip.pgd
	EOF
	ptdecode report --symfs symfs 2>&1 | grep -F 'cannot be told apart without switch records'
}

@test "a trace of code that no record maps does not ask for binaries" {
	scenario <<-EOF
		code    start:: syscall
		trace   psb+; tip.pge 0x1234000; tip.pgd
	EOF
	run -1 ptdecode report --symfs symfs
	[[ $output == *'no record says what was mapped'* && $output != *--symfs* ]]
}

@test "a bare stream without --images asks for them" {
	touch trace.pt
	run -1 ptdecode report --raw-pt trace.pt
	[[ $output == *'list it with --images'* ]]
}
