#!/usr/bin/env bats
# ptdecode script prints what perf script prints. perf is slow, so only so many lines of each
# listing are compared; set SCRIPT_LINES to a huge number to compare all.
# bats file_tags=slow
load ../cli/common

CASES=$BUILD/cases
LINES_COMPARED=${SCRIPT_LINES:-60000}
ERROR_FREE=(single multi task-switch threads cyc noretcomp dense per-thread kernel kernel-cyc)
MAGIC_TRACE=pid,tid,time,flags,ip,addr,sym,symoff,synth,dso,event,period

# One for each difference that the manual lists and that these recordings meet.
without_stale_insn() { sed -E '/tr strt/s/ ilen: .*//'; }
without_idle_branches() { sed -E 's/^( +0 +[0-9a-f]+) 0x.*/\1/'; }
without_psb_offsets() { sed -E 's/offs: [0-9a-fx]+ +//'; }
without_header_details() { sed -E '/^# (header version|data |feat |bpf_|btf |	|.* use -I to)/d'; }
# With an empty cache perf has no vdso, which ptdecode finds by its build-id.
without_vdso_symbols() { sed -E 's/ [^ ]+ \(\[vdso\]\)/ ([vdso])/'; }

first_lines() {
	head -n "$LINES_COMPARED" <("$@") | "${NORMALISE:-cat}"
}

# same OPTION...: both print the same, after $NORMALISE, and more than a few lines. perf gets a
# harmless option in place of the one that it lacks. The lines come from less trace than a chunk
# holds by default, so each PSB begins a chunk.
same() {
	first_lines perf --buildid-dir cache script "${@/#--stacks=perf/--force}" 2>perf.err >expected
	first_lines ptdecode script --quiet -j3 --chunk-size 1 "$@" >found
	if ! cmp expected found || (($(wc -l <expected) < 5)); then
		echo "script $*"
		cat perf.err
		head -n 20 <(diff expected found)
		return 1
	fi
}

# same_on CASE OPTION...
same_on() {
	same -i "$CASES/$1/perf.data" --symfs "$CASES/$1/symfs" "${@:2}"
}

same_on_all() {
	for name in "${ERROR_FREE[@]}"; do
		same_on "$name" "$@"
	done
}

@test "branches" { same_on_all --itrace=b --ns; }
@test "every instruction" { same_on_all --itrace=i1i --ns; }
@test "a period of instructions" { same_on_all --itrace=i1000i --ns; }
@test "a period of time" { same_on_all --itrace=i10us --ns; }
@test "calls and returns" { same_on_all --itrace=cr --ns; }
@test "indented calls" { same_on_all --call-trace --stacks=perf; }

@test "magic-trace's fields, where there are times" {
	for name in "${ERROR_FREE[@]}"; do
		[[ $name == per-thread ]] || same_on "$name" --ns --itrace=bep -F "$MAGIC_TRACE"
	done
}

@test "last branches" {
	same_on_all --itrace=i1000il
	same_on multi --itrace=i5000il8 -F tid,ip,brstacksym,dso
	NORMALISE=without_idle_branches same_on kernel --itrace=i1000il -F tid,ip,brstack
}

@test "call chains across tasks and CPUs" {
	same_on kernel-cyc --itrace=i1000ig --stacks=perf
	same_on threads --itrace=i3000ig4 --stacks=perf -F tid,ip
	same_on kernel --call-ret-trace --stacks=perf
}

@test "the other letters and fields" {
	same_on multi
	same_on kernel --itrace=qibp -F +flags
	same_on multi --itrace=qqi
	same_on per-thread --itrace=Zi9999i
	same_on threads --itrace=bi700ts5000
	same_on kernel-cyc --itrace=bi100i -F +ipc
	same_on multi --itrace=Abi100i -F +ipc
	same_on kernel --insn-trace -F +insnlen
	NORMALISE=without_stale_insn same_on multi --itrace=b -F flags,ip,insn,insnlen
}

@test "records, filters and the header" {
	same_on kernel --itrace=i50us --show-mmap-events --show-task-events --show-switch-events
	same_on task-switch --no-itrace --show-switch-events -F comm,pid
	same_on multi --itrace=i1000i --tid 4002,4003 -C 1 --dsos libc.so.6
	NORMALISE=without_header_details same_on multi --header-only
}

@test "overflows and snapshots" {
	same_on overflow --itrace=i10use --ns
	NORMALISE=without_psb_offsets same_on snapshot --itrace=i10usep --ns
}

@test "the instructions of each task have the true hash" {
	for name in multi kernel kernel-fork-exec; do
		ptdecode script --quiet -i "$CASES/$name/perf.data" --symfs "$CASES/$name/symfs" \
			--itrace=i1i -F tid,ip | awk -v name="$name" '{ print $2 >(name "." $1) }'
		jq -r --arg name "$name" '.tids | to_entries[] | select(.value.sha256) |
			"\(.value.sha256)  \($name).\(.key)"' "$CASES/$name/truth.json" | sha256sum --check
	done
}

@test "samples with call chains, recorded here" {
	perf --buildid-dir cache record --no-buildid-cache -q -e cpu-clock -F 5000 -g -d \
		--user-regs=ax,sp,ip -- sh -c 'seq 400000 | sort -r >/dev/null'
	NORMALISE=without_vdso_symbols
	same --stacks=perf
	same -G --ns
	same --stacks=perf --max-stack 2 -F comm,pid,tid,time,period,event,ip,sym,dso
	same -G -F tid,ip,addr,data_src,uregs --show-mmap-events --show-task-events
}

# Samples in user space, in an interrupt's handler and with no call open; two PEBS records.
trace_with_samples() {
	scenario <<-'END'
		program /bin/app
		code    start:: call f;  call f;  done: syscall
		        f:: call g;  back: ret
		        g:: nop;  load: mov (%rdi), %eax;  last: ret
		kernel
		code    handler:: call deep;  leave: iretq
		        deep:: nop;  inside: ret
		task    app app
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge start; bbp 4; bip 0 load; bip 1 1; bip 2 1500; bep ip
		        fup last; tsc 2000; tnt TT; tsc 3000; bbp 4; bip 0 load; bip 1 1; bep ip; fup last
		        tsc 4000; tnt T; fup back; tip handler; tsc 5000; tnt T; tip back; tsc 6000; tnt T
		        tip.pgd
		at      5 hw-id 0; 2500 sample load; 4500 sample back; 4600 sample inside; 6500 sample done
	END
}

@test "PEBS records in the trace" {
	trace_with_samples
	same --symfs symfs --itrace=o --ns
	[[ $(grep -c 'instructions:p: .* g+0x1 ' found) == 2 ]]
	same --symfs symfs --itrace=bos2
}

@test "call chains and last branches, added to recorded samples" {
	trace_with_samples
	same --symfs symfs --itrace=G --stacks=perf
	same --symfs symfs --itrace=G2 --stacks=perf
	same --symfs symfs --itrace=oL -F +brstack
	same --symfs symfs --itrace=oL2 -F ip,brstacksym
}

@test "inlined functions in unwound stacks" {
	cc -g -O1 -x c - -o inlining <<-'END'
		static inline __attribute__((always_inline)) void inner(void)
		{
			for (volatile int i = 0; i < 30000000; i++) {}
		}
		__attribute__((noinline)) void outer(void) { inner(); }
		volatile int sink;
		static inline __attribute__((always_inline)) void afterwards(void) { sink = 1; }
		int main(void) { outer(); afterwards(); }
	END
	perf --buildid-dir cache record --no-buildid-cache -q -e cpu-clock:u -F 2000 \
		--call-graph dwarf,1024 ./inlining
	leaves=$(perf --buildid-dir cache script -F ip,sym | grep -c ' inner (inlined)')
	for style in perf repaired; do
		ptdecode script --quiet -F ip,sym --stacks "$style" >found
		[[ $(grep -c ' inner (inlined)' found) == "$leaves" ]]
		grep -q ' main$' found
		run -1 grep -c afterwards found
	done
}
