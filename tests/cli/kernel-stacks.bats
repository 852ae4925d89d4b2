#!/usr/bin/env bats
# What Linux does to call stacks: its mitigations, its scheduler and fork.
load common

decode() {
	ptdecode "$@" --quiet --symfs symfs
}

# The stack of each instruction in script, as "root;leaf", without repeats. '?' marks what is inferred.
stacks_of_script() {
	decode script --itrace=i1ig --json "$@" | jq -r 'select(.stack) | .stack | reverse |
		map(.symbol + if .origin == "inferred" then "?" else "" end) | join(";")' | uniq
}

stacks_of_tree() {
	decode export --format folded "$@" | sed 's/_\[k\]//g; s/^[^;]*;//; s/ [0-9]*$//' | sort -u
}

# calls_are NAME=COUNT...: in the flat report, and in the one that follows stacks.
calls_are() {
	local option pair
	for option in --quiet --children; do
		decode report --json "$option" | jq -r '.events[0].rows[] | "\(.symbol)=\(.calls)"' >calls
		for pair; do
			grep -qxF "$pair" calls || { cat calls && false; }
		done
	done
}

no_repairs() {
	decode report --tree --json | json_is '.quality.stack_repairs | .stray_returns + .presumptions' 0
}

# main() makes a system call, in which `dispatch` calls one function and jumps to another.
with_retpolines() {
	scenario <<-EOF
		code    main:: syscall;  done: syscall
		kernel
		code    entry:: call dispatch;  back: sysretq
		        dispatch:: call __x86_indirect_thunk_rax;  on: jmp __x86_indirect_thunk_rax
		        __x86_indirect_thunk_rax:: call 1f; int3;  1: mov %rax, (%rsp); jmp $1
		        $1:: ret
		        __pfx_read:: int3;  read_padding: nop
		        read:: jmp $1
		        __pfx_write:: int3;  write_padding: nop
		        write:: jmp $1
		cpu     0
		trace   psb+ tsc=100; tip.pge main; tip entry; tip read$2; tip on; tip write$2; tip back
		        tip done; tip.pgd
	EOF
}

@test "a retpoline may end in a return thunk" {
	local thunk
	for thunk in __x86_return_thunk its_return_thunk __x86_return_skl; do
		with_retpolines "$thunk"
		stacks_of_script | grep -v "thunk\|skl" | diff - <(printf '%s\n' main 'main;entry' \
			'main;entry;dispatch'{,';read',,';write'} 'main;entry' main)
		diff <(stacks_of_script | sort -u) <(stacks_of_tree)
		calls_are dispatch=1 read=1 write=1 "$thunk=0"
		no_repairs
	done
}

@test "another function may have a name like a return thunk's" {
	with_retpolines set_return_thunk
	decode report --json --symbols set_return_thunk | jq -e '.events[0].rows[0].calls > 0'
}

@test "a fault at a null pointer lies under the function that called it" {
	scenario <<-'EOF'
		code    main:: call crash; ud2
		        crash:: call *%rax; ud2
		kernel
		code    fault:: nop;  done: nop
		cpu     0
		trace   psb+ tsc=100; tip.pge main; tip 0; fup 0; tip fault; fup done; tip.pgd
	EOF
	[[ $(stacks_of_script | tail -n1) == 'main;crash;;fault' ]] # address 0 has no name
}

@test "a return that a probe has hooked goes on to the caller" {
	for hook in arch_rethook_trampoline return_to_handler; do
		scenario <<-EOF
			set     noretcomp=1
			code    main:: syscall;  done: syscall
			kernel
			code    entry:: call probed;  back: sysretq
			        probed:: ret
			        $hook:: ret
			cpu     0
			trace   psb+ tsc=100; tip.pge main; tip entry; tip $hook; tip back; tip done; tip.pgd
		EOF
		[[ $(stacks_of_script | xargs) == "main main;entry main;entry;probed main;$hook main;entry main" ]]
		stacks_of_tree | grep -x "main;entry;$hook"
		no_repairs
	done
}

@test "a system call by INT returns to the same frames" {
	scenario <<-'EOF'
		code    main:: call ask; ud2
		        ask:: nop;  trap: int $0x80;  back: nop;  done: nop
		kernel
		code    entry:: iretq
		cpu     0
		trace   psb+ tsc=100; tip.pge main; fup trap; tip entry; tip back; fup done; tip.pgd
	EOF
	[[ $(stacks_of_script | tail -n1) == 'main;ask' ]]
	no_repairs
}

@test "a trace that is restarted in an NMI leaves no doubt about what was interrupted" {
	scenario <<-'EOF'
		set     noretcomp=1
		code    main:: call work; ud2
		        work:: nop;  done: nop
		kernel
		code    asm_exc_nmi:: call handler;  handled: iretq
		        handler:: call stop; call start;  started: ret
		        stop:: wrmsr;  stopped: ret
		        start:: wrmsr;  running: ret
		cpu     0
		trace   psb+ tsc=100; tip.pge main; fup work; tip asm_exc_nmi; fup stopped; tip.pgd
		        tip.pge running; tip started; tip handled; tip work; fup done; tip.pgd
	EOF
	stacks_of_script | tail -n4 | diff - <(printf 'main;work%s\n' \
		';asm_exc_nmi;handler'{'?;stop?;start',} ';asm_exc_nmi' '')
}

@test "an interrupt at a function's entry makes no second frame, even after a gap" {
	scenario <<-'EOF'
		code    main:: call work; ud2
		        work:: nop;  done: nop
		kernel
		code    fault:: jmp *%rax;  leave: iretq
		cpu     0
		trace   psb+ tsc=100; tip.pge main; fup work; tip fault; tip fault; ovf; fup leave; tip work
		        fup done; tip.pgd
	EOF
	[[ $(stacks_of_script | tail -n1) == 'main?;work' ]]
}

@test "the padding before a function gives way to it" {
	with_retpolines call_depth_return_thunk _padding
	stacks_of_script | grep 'read$\|write$' |
		diff - <(printf 'main;entry;dispatch;%s\n' __pfx_read read __pfx_write write)
	calls_are read=1 write=1
	no_repairs
}

# Two sleeps in the trace of one process. It stops and starts in `write_msr`.
with_switches() {
	scenario <<-EOF
		set     switches=task noretcomp=1
		code    main:: syscall;  again: syscall;  done: nop
		kernel
		code    entry:: call __schedule;  back: sysretq
		        __schedule:: call __perf_event_task_sched_out; nop; call finish;  scheduled: ret
		        __perf_event_task_sched_out:: call stop; ret
		        stop:: call write_msr; ret
		        finish:: call start;  finished: ret
		        start:: call write_msr;  started: ret
		        write_msr:: wrmsr;  written: nop;  leaving: ret
		cpu     0
		trace   psb+ tsc=100; tip.pge main
		        tip entry; fup written; tip.pgd; tip.pge $1; tip started; tip finished; tip scheduled
		        tip back; tip again
		        tip entry; fup written; tip.pgd; tip.pge $1; tip started; tip finished; tip scheduled
		        tip back; tip done; fup done+1; tip.pgd
	EOF
}

@test "the frames of a switch-out are not under those of the switch-in" {
	local place under='main;entry;__schedule'
	for place in written leaving; do
		with_switches "$place"
		stacks_of_tree | diff - <(printf '%s\n' main 'main;entry' "$under" \
			"$under;__perf_event_task_sched_out"{,';stop'{,';write_msr'}} \
			"$under;finish"{,';start'{,';write_msr'}} | sort)
		no_repairs
		# Only the first switch has to show who calls `start`.
		stacks_of_script | grep -v sched_out | grep 'msr$\|start$' | diff - <(printf '%s\n' \
			"$under?;"{write_msr,start} "$under?;finish?;"{'start?;write_msr',start})
	done
}

# The parent forks from one(), and again from two(), before either child runs.
with_forks() {
	scenario <<-EOF
		set     noretcomp=1
		code    main:: call one;  second: call two;  end: syscall
		        one:: call fork;  in_one: ret
		        two:: call fork;  in_two: ret
		        fork:: (nop;)*20 mov \$56, %eax; syscall;  forked: nop; ret;  $1
		cpu     0
		trace   psb+ tsc=100; tip.pge main; tip.pgd; tsc $2; tip.pge forked; tip in_one
		        tsc $3; tip second
		        tip.pgd; tsc 400; tip.pge forked; tip in_two; tip end; tip.pgd
		        tsc 600; tip.pge forked; fup forked+1; tip.pgd
		        tsc 800; tip.pge forked; fup forked+1; tip.pgd
		at      150 fork first tid=201; 350 fork second tid=202; 500 switch second; 700 switch first
	EOF
}

@test "a child has the stack with which its parent forked it" {
	with_forks nop 200 250
	[[ $(stacks_of_script --tid 201) == 'main;one;fork' && $(stacks_of_tree --tid 201) == 'main;one;fork' ]]
	[[ $(stacks_of_script --tid 202) == 'main;two;fork' && $(stacks_of_tree --tid 202) == 'main;two;fork' ]]
	calls_are one=1 two=1 fork=2
}

@test "a child's callers are inferred if the times do not tell the forks apart" {
	for time in 100 120; do
		with_forks nop $time $time
		[[ $(stacks_of_script --tid 201) == 'main?;'*'?;fork' && $(stacks_of_script --tid 202) == 'main?;'*'?;fork' ]]
	done
}

@test "a child with a stack of its own inherits nothing" {
	with_forks 'xor %ebp, %ebp' 200 250
	[[ $(stacks_of_script --tid 201) == fork ]]
}

@test "--last-calls leaves out the filling of the return buffer, and names a function by itself" {
	scenario <<-'EOF'
		code    main:: syscall
		kernel
		code    entry:: call padding
		        __pfx_switch:: int3;  padding: nop
		        switch:: (call 1f; int3;  1:;)*32  end: nop
		cpu     0
		trace   psb+ tsc=100; tip.pge main; tip entry; fup end; tip.pgd
	EOF
	[[ $(decode script --last-calls 3 | cut -f2 | xargs) == 'entry switch [interrupted at switch+0xc0]' ]]
}

@test "--last-calls names the function that a retpoline enters" {
	local padding
	for padding in '' _padding; do
		with_retpolines __x86_return_thunk "$padding"
		[[ $(decode script --last-calls 9 | cut -f2 | xargs) == \
			'entry dispatch __x86_indirect_thunk_rax read write [system call at main+0x2]' ]]
	done
}

@test "a function keeps its name beside the mark of a section" {
	scenario <<-'EOF'
		code    main:: syscall
		kernel  stored=kallsyms,kcore
		code    entry:: call halt;  call __x86_indirect_thunk_rax
		        halt:: ret
		        __x86_indirect_thunk_rax:: nop;  end: nop
		cpu     0
		trace   psb+ tsc=100; tip.pge main; tip entry; tnt T; fup end; tip.pgd
	EOF
	sed -i -e '/ halt$/{p;s/halt/__cpuidle_text_start/}' -e '/ entry$/{p;s/entry/_stext/}' \
		-e '/thunk_rax$/{p;s/rax/array/}' perf.data/kcore_dir/kallsyms
	calls_are entry=1 halt=1 __x86_indirect_thunk_rax=1
}

@test "exec starts a new stack, even if the first instruction faults and no packet has told the time" {
	scenario <<-'EOF'
		program /bin/old at=0x400000
		code    main:: call execve; ud2
		        execve:: syscall
		program /bin/new at=0x500000
		code    start:: nop;  done: nop
		kernel
		code    entry:: (nop;)*20  sysretq
		        fault:: iretq
		task    app old
		cpu     0 app
		trace   psb+ tsc=100; tip.pge main; tip entry; tip start; fup start; tip fault; tip start
		        fup done; tip.pgd
		at      110 exec new
	EOF
	printf '\0\0\x50' | dd of=symfs/bin/new bs=1 seek=24 conv=notrunc status=none # e_entry
	[[ $(stacks_of_script | tail -n2 | xargs) == 'start;fault start' ]]
}
