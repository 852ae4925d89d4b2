#!/usr/bin/env bats
# Kernel code that comes and goes while it is traced.
# shellcheck disable=SC2154
load common

@test "a hole in a kcore is no code, and fails check however little ran in it" {
	for filler in 0 0xcc; do
		rm -rf perf.data
		scenario <<-EOF
			kernel stored=kcore
			code   entry:: jmp *%rax; leave:: sysretq; hole: .skip 100, $filler; after:: ret
			cpu    0
			trace  psb+ tsc=50; tip.pge entry; tip hole; tip leave; tip.pgd
		EOF
		run -0 --separate-stderr ptdecode report --json
		json_is '[.events[0].total, .quality.gaps]' '[2,{"missing_code":1}]' <<<"$output"
		[[ $stderr == *"not in the recording's kcore"*bpf_jit_enable=0* ]]
		run -3 ptdecode check --min-decoded 0
	done
}

@test "a hole in a kcore is told of after any number of other gaps" {
	scenario <<-EOF
		kernel stored=kcore
		code   entry:: jmp *%rax; leave:: sysretq; hole: .skip 100, 0; after:: ret
		cpu    0
		trace  psb+ tsc=50; tip.pge entry; (ovf; fup entry; tip entry;)*100 tip hole; tip leave; tip.pgd
	EOF
	run -3 ptdecode check --min-decoded 0 --max-gaps 200
	[[ $output == *'is missing some code that ran'* && $output == *bpf_jit_enable=0* ]]
}

@test "a trampoline whose code came in patches is not missing, but one without them is" {
	trampoline() {
		rm -rf perf.data
		scenario <<-EOF
			kernel stored=kcore
			code   entry:: jmp *%rax
			patch  first at=0xffffffffc0100000
			code   first: nop; sysretq
			cpu    0
			trace  psb+ tsc=200; tip.pge entry; tip first; tip.pgd
			at     100 ksymbol first; $1
		EOF
	}
	trampoline '101 poke first'
	run -0 ptdecode check --strict
	trampoline ''
	run -3 ptdecode check --min-decoded 0
	[[ $output == *'no code for first'* ]]
}

@test "a call that is patched into a function's padding finds one instruction there, not nine" {
	scenario <<-EOF
		kernel stored=kcore
		code   entry:: .byte 0x0f, 0x1f, 0x44, 0, 0; sysretq
		       .balign 16; .skip 7; thunk: .skip 9, 0x90; probe:: ret
		patch  enable at=entry
		code   call thunk
		cpu    0
		trace  psb+ tsc=200; tip.pge entry; tnt T; tip.pgd
		at     100 poke enable
	EOF
	run -0 --separate-stderr ptdecode report --json --strict
	json_is '.events[0].total' 4 <<<"$output"
	[[ $stderr == *'retbleed=stuff: 1' ]]
}
