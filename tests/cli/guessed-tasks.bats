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

@test "a task is a guess if there are too many switches to try them all" {
	local i switches='60 switch other; 61 fork rival; 62 switch app'
	for ((i = 200; i < 1200; i += 10)); do
		switches+="; $i switch other; $((i + 5)) switch rival"
	done
	user_trace "$switches; 3000 switch helper" 'tip.pge main; tip.pgd'
	guesses 2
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

@test "a switch that is placed by time after a gap is a guess" {
	kernel_trace '200 switch-out b; 500 switch a' 'ovf; fup work; tsc 600; tip work'
	ptdecode report --symfs symfs --json | json_is .quality.guessed_tasks 2
}

@test "a task whose switch point came unannounced has the name that it was forked with" {
	scenario <<-EOF
		kernel
		code    work:: nop; jmp *%rax;  switch:: (nop;)*50 jmp __switch_to;  __switch_to:: jmp *%rax
		task    a
		cpu     0
		trace   psb+ tsc=100; tip.pge switch; tip work; tip.pgd
		at      110 fork b tid=201; 120 switch-out b
	EOF
	ptdecode report --symfs symfs --json --tid 201 --sort comm | json_is '.events[0].rows[0].comm' '"a"'
}
