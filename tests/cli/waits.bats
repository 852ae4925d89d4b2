#!/usr/bin/env bats
# Which of the code between two packets takes their time: one that can wait does, and a stub never.
# shellcheck disable=SC2016
load common

# "FUNCTION NANOSECONDS" for those with time, once the report and the call stacks are seen to agree.
own_times() {
	ptdecode report --symfs symfs --json --top all "$@" |
		jq -r '.events[0].rows[] | select(.self_ns > 0) | "\(.symbol) \(.self_ns)"' | sort >flat
	ptdecode export --symfs symfs --format folded --weight time "$@" | sed 's/.*;//; s/_\[.*\]//' |
		awk '{ sum[$1] += $2 } END { for (name in sum) print name, sum[name] }' | sort | diff flat - &&
		xargs <flat
}

# A hundred times, main calls a function with INSTRUCTION, which returns through a thunk. PACKETS
# come before each return, and the shell expands them with `i` counting from 1.
calls_of() {
	local i packets=
	for ((i = 1; i <= 100; i++)); do
		packets+="$(eval echo "\"$2\""); tnt TT; "
	done
	scenario <<-EOF
		set     nonturbo=1
		code    main:: (nop;)*20 call waits; jnz main; ud2
		        waits:: nop; $1; nop; jmp __x86_return_thunk
		        __x86_return_thunk:: ret
		trace   psb+ tsc=1000 cbr=1; tip.pge main; $packets fup main; tip.pgd
	EOF
}

@test "an instruction that can wait takes a long interval" {
	# One that sleeps leaves a tick for each of the 2,600 instructions.
	for instruction in hlt mwait 'umwait %eax' 'tpause %eax' pause 'rep stosb' 'repne scasb' 'in %dx, %al'; do
		calls_of "$instruction" 'tsc $((1000 + i * 1000000))'
		[[ $(own_times) == 'waits '@(100000000|9999????) ]]
	done
	ptdecode export --symfs symfs --format callgrind | grep -x '0x40001e 0 100 100000000'
}

@test "another instruction shares it with the code around, but not with a thunk" {
	for instruction in nop stosb; do
		calls_of $instruction 'tsc $((1000 + i * 1000))'
		read -r first main second waits rest < <(own_times)
		[[ "$first $second $rest" == 'main waits ' ]]
		((main + waits == 100000 && main > 60000))
	done
}

@test "with CYC packets, a wait takes the excess of an interval that has gone on to other code" {
	scenario <<-EOF
		set     nonturbo=1
		code    main:: jz 1f; 1: call waits; call works; jmp main
		        waits:: rep movsb; ret
		        works:: (nop;)*20 ret
		trace   psb+ tsc=1000 cbr=1; tip.pge main; cyc 1; (tnt TTT; cyc 100000;)*100 tnt T; fup main+2; tip.pgd
	EOF
	[[ $(own_times) == *'waits 10000000'* ]]
}

@test "time that passes in stubs alone goes with the next interval, however the trace is cut" {
	scenario <<-EOF
		code    main:: call *%rax; back: jmp *%rax
		        __x86_indirect_thunk_rax:: jmp *%rax
		        work:: nop; ret
		trace   psb+ tsc=1000; tip.pge main; tip __x86_indirect_thunk_rax
		        psb+ __x86_indirect_thunk_rax tsc=1100; psb+ __x86_indirect_thunk_rax tsc=1300
		        psb+ __x86_indirect_thunk_rax tsc=1700; tip work; tsc 2500; tip back; tip.pgd
	EOF
	[[ $(own_times) == 'work 1500' && $(own_times --chunk-size 1 -j3) == 'work 1500' ]]
	ptdecode export --symfs symfs -o timeline.json
	"$ROOT/tests/cli/slices.py" timeline.json | grep -x 'app 1000 2500 call work'
}

@test "with TSC packets alone, a sleep does not take the work that came before it" {
	scenario <<-EOF
		code    main:: (nop;)*999 jmp *%rax
		        idle:: hlt; jmp *%rax
		trace   psb+ tsc=1000; tip.pge main; tip idle; tsc 10000; tip main; tip idle; tsc 20000
		        tip main; psb+ main+500 tsc=20500; fup main+600; tip.pgd
	EOF
	[[ $(own_times) == 'idle 16998 main 2502' ]]
}

@test "work before a sleep is untimed if its task does not go on after it" {
	for packets in 'tip.pgd' 'tip switch; tip main; tsc 10100; tip idle; tip.pgd'; do
		scenario <<-EOF
			set     mtc=0
			kernel
			code    main:: (nop;)*999 jmp *%rax
			        idle:: hlt; jmp *%rax
			        switch:: jmp __switch_to;  __switch_to:: jmp *%rax
			task    a
			task    b
			cpu     0
			trace   psb+ tsc=1000; tip.pge main; tip idle; tsc 10000; $packets
			at      10001 switch-out b
		EOF
		ptdecode report --symfs symfs --json --sort comm | json_is \
			'[.quality.untimed_instructions, ([.events[0].rows[].self_ns] | add <= 8100)]' '[1000,true]'
	done
}

@test "a window of time has only its own part of a sleep" {
	for packets in 'tsc 11000' "$(printf 'mtc %d; ' {1..100})"; do
		scenario <<-EOF
			code    main:: jmp *%rax
			        idle:: hlt; jmp *%rax
			trace   psb; tsc 1000; tma 0; psbend; mode.exec 64; tip.pge main; tip idle; $packets
			        tip main; tip.pgd
		EOF
		ptdecode report --symfs symfs --json --time 0.000001020,0.000001060 |
			jq -e '.events[0].rows | length == 1 and (.[0].self_ns | . > 30 and . < 50)'
	done
}

@test "with TSC packets alone, a thread is off the CPU from the time of its switch record" {
	scenario <<-EOF
		kernel
		code    main:: call work;  back: jmp *%rax
		        work:: jmp *%rax;  switch: jmp __switch_to;  done: ret
		        __perf_event_task_sched_out:: ret
		        __switch_to:: jmp *%rax
		task    a
		task    b
		cpu     0
		trace   psb+ tsc=1000; tip.pge __switch_to; tip main; tip switch; tip switch; tip done; tip back
		        tip.pgd
		at      900 switch a; 3000 switch-out b; 8000 switch-out a
	EOF
	ptdecode latency --symfs symfs --json --symbols work |
		json_is '.functions[0] | [.total_ns, .off_cpu_ns]' '[7000,5000]'
}

@test "a call lasts as long as its wait, with CYC packets and without" {
	for packets in 'tsc $((1000 + i * 10000))' 'cyc 10000'; do
		calls_of hlt "$packets"
		ptdecode latency --symfs symfs --json |
			jq -e '.functions[] | select(.symbol == "waits") | .p50_ns > 9900'
	done
}

@test "code that an address filter leaves out takes no time" {
	scenario <<-EOF
		code   inside:: nop; call outside; outside:: .skip 200, 0x90; ret
		filter inside outside
		trace  psb; tsc 1000; tma 0; psbend; mode.exec 64; tip.pge inside
		       $(printf 'mtc %d; ' {1..20}) tip.pgd outside
	EOF
	ptdecode report --json --symfs symfs |
		json_is '[.events[0].rows[] | [.symbol, .self_ns > 0]]' '[["inside",true]]'
}
