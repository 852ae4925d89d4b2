#!/usr/bin/env bats
# A jump that loads the stack pointer, and lands right after a call that does not return.
load common

# lands_in CALLEE: main calls walk three deep, and the innermost calls CALLEE.
lands_in() {
	scenario <<-EOF
		code    main:: call walk; ud2
		        walk:: jz bottom; call walk; ud2; bottom: call $1; landing: call work; ud2
		        fail:: call jump; ud2
		        jump:: mov 16(%rdi), %rsp; jmp *%rax
		        pops:: pop %rax; jmp *%rax
		        work:: nop; syscall
		trace   psb+; tip.pge main; tnt NNT; tip landing; tip.pgd
	EOF
	ptdecode export -q -f folded --symfs symfs | grep -o 'main;.*work'
}

@test "any frame of a recursion may be the one that __builtin_longjmp goes to" {
	[[ $(lands_in jump) == 'main;walk;walk_[inferred];walk_[inferred];work' ]]
	[[ $(lands_in fail) == 'main;walk;walk_[inferred];walk_[inferred];work' ]]
}

@test "a jump to the return address that leaves the stack pointer alone is a return" {
	[[ $(lands_in pops) == 'main;walk;walk;walk;work' ]]
}
