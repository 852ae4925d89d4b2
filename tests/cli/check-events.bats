#!/usr/bin/env bats
# ptdecode check on traces that have events and no instructions.
load common

# usage: events SETTING PACKETS
events() {
	scenario <<-EOF
		set     $1
		code    main:: ptwrite %eax; syscall
		trace   $2
	EOF
}

@test "a whole trace of PTWRITEs passes" {
	events branch=0 'psb; tsc 1000; cbr 20; psbend; ptw 1; ptw 2; ptw 3'
	run -0 ptdecode check --strict
	[[ $output == *'3 trace events'* && $output == *'100.00% of the trace'* ]]
	run -0 ptdecode check --tid 100
	run -3 ptdecode check --tid 5
	events notnt 'psb+; tip.pge main; ptw 1; tip.pgd'
	run -0 ptdecode check --symfs symfs
	[[ $output == *'1 trace event '* && $output != *Problems* ]]
}

@test "one that is empty, has lost some, or is damaged fails" {
	for packets in 'content:pad' 'losses:ptw 1; ovf; ptw 2' 'decoded:ptw 1; bytes 02 ff; ptw 2'; do
		events branch=0 "psb; tsc 1000; cbr 20; psbend; ${packets#*:}"
		run -3 ptdecode check
		[[ $output =~ FAIL\ +${packets%%:*} ]]
	done
}
