#!/usr/bin/env bats
# What is one thread: each user of a tid is its own, and so is the idle task of each CPU.
load common
load stacked

# The shell starts two processes, one after the other, and both get the tid 500. Each calls `work`
# from a function that never returns. SETTING is for the scenario.
reused_tid() {
	scenario <<-EOF
		set     ${1:-switches=cpu-wide}
		code    early:: call work; syscall
		        late:: call work; call work; syscall
		        work:: nop; ret
		task    shell app
		cpu     0 shell
		trace   psb+ tsc=1000; tip.pge early; tsc 1100; tnt T; tsc 1200; tip.pgd
		        psb+ tsc=9000000; tip.pge late; tsc 9000100; tnt TT; tsc 9000300; tip.pgd
		at      500 fork one tid=500; switch one; sample work early+5; 1300 exit; switch shell
		        8000000 fork two tid=500; switch two; sample work late+5
		        8000100 sample work late+5
	EOF
}

@test "a timeline has a track for each user of a tid, with ids that no viewer can merge" {
	reused_tid
	for format in chrome perfetto; do
		ptdecode export -q --symfs symfs --format $format -o timeline
		"$ROOT/tests/cli/slices.py" timeline | grep -E 'early|late' >found
		diff found - <<-'EOF'
			shell 1000 1200 call early
			shell (reused tid 500) 9000000 9000300 call late
		EOF
	done
	ptdecode export -q --symfs symfs --format chrome |
		json_is '[.traceEvents[] | [.pid, .tid]] | unique | map(map(. == 500))' \
			'[[true,true],[false,false]]'
	ptdecode export -q --symfs symfs --format chrome --time 0.008, |
		json_is '[.traceEvents[].tid] | unique' '[500]'
}

@test "so has a timeline of samples" {
	reused_tid
	ptdecode export -q --symfs symfs --event cycles -o timeline.json
	"$ROOT/tests/cli/slices.py" timeline.json | sed 's/ [0-9]* [0-9]* sampled//' >found
	diff found - <<-'EOF'
		shell early
		shell work
		shell (reused tid 500) late
		shell (reused tid 500) work
	EOF
}

@test "--last-calls shows how each user of a tid ended" {
	for switches in cpu-wide task tracepoint; do
		reused_tid switches=$switches
		[[ $(ptdecode script --symfs symfs --last-calls 1 --json |
			jq -r '.symbol // empty' | xargs) == 'early late' ]]
	done
}

@test "info counts each user of a tid" {
	reused_tid
	ptdecode info --json >info.json
	json_is '[.task_count, .process_count]' '[3,3]' <info.json
	json_is '[.tasks[] | select(.tid == 500).samples]' '[2,1]' <info.json
}

@test "--last-calls shows how the idle task of each CPU ended" {
	scenario <<-'EOF'
		kernel
		code    do_idle:: call halt; call halt; hlt
		        halt:: nop; ret
		cpu     0 idle
		trace   psb+ tsc=1000; tip.pge do_idle; tnt TT; tip.pgd
		cpu     1 idle
		trace   psb+ tsc=9000000; tip.pge do_idle; tnt TT; tip.pgd
	EOF
	[[ $(ptdecode script --symfs symfs --last-calls 1 -F cpu | xargs) == '[000] [001]' ]]
}

@test "mem sees no sharing between processes that had one pid, and does between idle tasks" {
	sampled <<-'EOF'
		event stores precise=2 fields=addr,data_src,cpu
		sample data_src=0x144 addr=0x1000 pid=500 cpu=0
		fork pid=500
		sample data_src=0x144 addr=0x1008 pid=500 tid=501 cpu=1
		sample data_src=0x144 addr=0xffffffff82000000 pid=0 cpu=0
		sample data_src=0x144 addr=0xffffffff82000000 pid=0 cpu=1
	EOF
	ptdecode mem --quiet --json | json_is '[.contended_lines[].line]' '["0xffffffff82000000"]'
}
