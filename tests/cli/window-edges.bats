#!/usr/bin/env bats
# The edges of --time, and of a trace. A tick is a nanosecond.
load common

@test "a sleep that outlasts a window counts for as long as it is inside" {
	scenario <<-'EOF'
		set     nonturbo=1
		code    main:: call waits; jnz main; ud2
		        waits:: hlt; ret
		trace   psb+ tsc=1000 cbr=1; tip.pge main; tnt TT; tsc 1100; tsc 3000; tsc 5000; tsc 9000; tnt TT
		        tsc 9100; fup main; tip.pgd
	EOF
	local windows length
	while read -r length windows; do
		ptdecode report --symfs symfs --json --time "$windows" | json_is '.events[0].total_ns' "$length"
		ptdecode export --symfs symfs --format folded --weight time --time "$windows" >stacks
		[[ $(<stacks) == "app;main;waits $length" ]]
	done <<-'EOF'
		500 0.000002000,0.000002499
		2000 0.000004000,0.000005999
		6000 0.000001100,0.000007099
		300 0.000002000,0.000002099 0.000003000,0.000003199
	EOF
	ptdecode export --symfs symfs --format chrome --time 0.000002000,0.000002499 |
		json_is '[.traceEvents[] | select(.name == "waits") | .ts]' '[2,2.499]'
}

@test "a window opens with the clock, though an estimate has passed its edge before" {
	scenario <<-'EOF'
		set     nonturbo=1 mtc=0
		code    main:: jz main; syscall
		kernel
		code    entry:: (nop;)*2000 sysretq
		cpu     0
		trace   psb+ tsc=1000 cbr=1; tip.pge entry; tip main; tnt TT; tsc 1600; tnt TTTN; tip.pgd
	EOF
	ptdecode report -q --symfs symfs --json --time 0.000001500, | json_is '.events[0].total' 5
}

@test "latency offers no window where no command would take one" {
	local times
	for times in '1 --time' '0 When'; do
		scenario <<-EOF
			set     record-times=${times% *}
			code    main:: call work; syscall
			        work:: jz 1f;  1: ret
			trace   psb+ tsc=1000; tip.pge main; tnt T; tsc 2000; tnt T; tip.pgd
		EOF
		ptdecode latency --symfs symfs --symbols work >listing
		grep -e "TID  *${times#* }$" listing
	done
}

@test "a trace that never goes on after a loss is told from one that does" {
	local rest
	for rest in '' '; psb+ main tsc=3000; tnt N; tip.pgd'; do
		scenario <<-EOF
			code    main:: jz main; syscall
			trace   psb+ tsc=1000; tip.pge main; tnt TT; cut truncated$rest
		EOF
		ptdecode report --symfs symfs >listing 2>warnings
		grep -c 'never went on after a loss.*: 1$' warnings >>counts || true
	done
	[[ $(xargs <counts) == '1 0' ]]
}
