#!/usr/bin/env bats
# How long a trace lasts, and where a task's time passes while it is not traced.
load common

# A second of records, then a trace of 1,000 ns, then more records.
late_trace() {
	scenario <<-EOF
		code    early:: jmp *%rax
		        late:: jmp *%rax
		cpu     0
		trace   psb+ tsc=1000000000; tip.pge early; tip early; tsc 1000000900; tip late
		        tsc 1000001000; tip.pgd
		at      1000 comm app; 1500000000 comm app
		${1-}
	EOF
}

functions() {
	ptdecode report --symfs symfs --json "$@" | jq -r '[.events[0].rows[].symbol] | sort | join(" ")'
}

@test "a trace lasts from its first packet to its last, whatever records surround it" {
	late_trace
	run -0 ptdecode report --symfs symfs
	[[ ${lines[0]} == *', 1.00 us'* ]]
	[[ $(functions --time 0%-50%) == early && $(functions --time 95%-100%) == late ]]
	run -0 ptdecode export --symfs symfs --format folded --time 50%/1
	[[ $output == *early* && $output != *late* ]]
}

@test "samples widen that span" {
	late_trace 'at 999999000 sample early'
	run -0 ptdecode report --symfs symfs
	[[ ${lines[0]} == *', 2.00 us'* ]]
}

@test "the percentages of script are of all records" {
	late_trace
	[[ $(ptdecode script --symfs symfs --itrace=i1i --time 60%-70% | wc -l) == 3 ]]
	[[ $(ptdecode script --symfs symfs --itrace=i1i --time 0%-50% | wc -l) == 0 ]]
}

# Linux records the switch away from a task and then stops its trace, and on the way back it starts
# the trace before it records the switch. So neither record falls in the pause.
@test "a task whose kernel code is traced is off the CPU while its trace is stopped" {
	for cpu in 0 1; do
		scenario <<-EOF
			set     switches=task
			code    unused:: ud2
			kernel
			code    main:: call nap; call nap; jmp *%rax
			        nap:: jz 1f; 1: nop; stop: jz 2f; 2: ret
			task    app
			task    other
			cpu     0 app
			trace   psb+ tsc=1000; tip.pge main; tnt T; tsc 2000; fup stop; tip.pgd
			at      1900 switch-out other; 3000 itrace-start other
			cpu     $cpu $( ((cpu)) && echo other)
			trace   psb+ tsc=9000; tip.pge stop; tnt T; tsc 9500; tip main+5; tnt T; fup stop; tip.pgd
			at      8900 itrace-start app; 9100 switch-in app
		EOF
		ptdecode latency --symfs symfs --json |
			jq -e '.functions[] | select(.symbol == "nap") | .total_ns == 8500 and .off_cpu_ns == 7000'
	done
}
