#!/usr/bin/env bats
# What a report says of the time that TSC packets alone cannot give to any function.
load common

@test "the intervals in which tracing stopped are added up in the summary" {
	scenario <<-'EOF'
		code    main:: nop; jnz main; syscall; after: nop; jnz after; syscall
		trace   psb+ tsc=1000; tip.pge main; tnt TT; psb+ main tsc=1500
		        tnt N; tip.pgd; tip.pge after; tnt T; psb+ after tsc=4500
		        tnt N; tsc 4600; tip.pgd
	EOF
	for size in 1 100000; do
		run -0 ptdecode report --symfs symfs --chunk-size $size
		[[ $output == *'Times are too low: 3.00 us, in which 41.67% of the instructions ran, went to no function'* ]]
		for number in 1 2; do
			ptdecode report --symfs symfs --chunk-size $size --shard $number/2
		done | ptdecode merge --json - | jq -e '.quality.untimed_instructions == 5 and .events[0].total_ns == 600'
	done
}

@test "nothing is said if tracing never stopped between two of them" {
	scenario <<-'EOF'
		code    main:: nop; jnz main; syscall
		trace   psb+ tsc=1000; tip.pge main; tnt T; tsc 1500; tnt N; tip.pgd
	EOF
	run -0 ptdecode report --symfs symfs
	[[ $output != *'too low'* ]]
}
