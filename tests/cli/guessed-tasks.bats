#!/usr/bin/env bats
# Recordings in which neither the trace nor the records settle which task ran.
# shellcheck disable=SC2154
load common

# guesses N: check counts so many, and passes only if there are none
guesses() {
	run "-$(($1 ? 3 : 0))" --separate-stderr ptdecode check --symfs symfs --json
	jq -e ".quality.guessed_tasks == $1" <<<"$output"
}

# user_trace RECORDS PACKETS: a system call of `app` at time 100, and then those packets
user_trace() {
	scenario <<-EOF
		program /bin/app at=0x400000
		code    main:: nop;  done: syscall
		program /bin/other at=0x800000
		code    other_main:: syscall
		task    app app
		task    other other
		cpu     0
		trace   psb+ tsc=100; tip.pge main; tip.pgd; $2; psb+ tsc=9000
		at      50 fork helper thread; $1
	EOF
}

# kernel_trace RECORDS PACKETS: those packets follow a switch point at time 100
kernel_trace() {
	scenario <<-EOF
		kernel
		code    work:: jmp *%rax;  switch:: jmp __switch_to;  __switch_to:: jmp *%rax
		task    a
		task    b
		cpu     0
		trace   psb+ tsc=100; tip.pge switch; tip work; $2; tip.pgd
		at      $1
	EOF
}

@test "two threads between two timing packets of a user trace fail the check" {
	user_trace '3000 switch helper' 'tip.pge main; tip.pgd'
	guesses 2
	run -0 --separate-stderr ptdecode report --symfs symfs
	[[ $stderr == *'the task is a guess at 2 places'*'trace the kernel too'* ]]
}

@test "two threads are no guess if the trace is restarted for the second" {
	user_trace '3000 switch-out helper; 3020 switch-in helper' 'tsc 3010; tip.pge main; tip.pgd'
	guesses 0
}

@test "two processes are no guess if their addresses differ" {
	user_trace '3000 switch other' 'tip.pge other_main; tip.pgd'
	guesses 0
}

@test "a switch point with its record is no guess" {
	kernel_trace '200 switch-out b' 'tip switch; tip work'
	guesses 0
}

@test "a switch point without its record fails the check" {
	kernel_trace '50 comm renamed' 'tip switch; tip work'
	guesses 1
}

@test "a record without its switch point fails the check" {
	kernel_trace '200 switch-out b; 300 switch-in b' 'tsc 400; tip work'
	guesses 1
}
