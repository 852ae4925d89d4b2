#!/usr/bin/env bats
# `ptdecode record` on a machine that can at least take samples. tests/kernel has it with Intel PT.
# shellcheck disable=SC2016,SC2154
load common

BUSY='i=0; while [ $i -lt 60000 ]; do i=$((i + 1)); done'

# eventually COMMAND...
eventually() {
	local i
	for ((i = 0; i < 600; i++)); do
		"$@" && return
		sleep 0.05
	done
	return 1
}

has_ended() {
	[[ ! -e /proc/$1 || $(cut -d' ' -f3 "/proc/$1/stat") == Z ]]
}

# Records a program that waits for the file `go`, in the background. Sets recorder, program and perf.
start_waiting() {
	env --default-signal ptdecode record -q -- sh -c 'trap "exit 9" TERM ALRM; echo $$ >pid.new; mv pid.new pid
		until [ -e go ]; do sleep 0.02; done; echo finished >result' 3>&- &
	recorder=$!
	eventually test -e pid
	program=$(<pid)
	perf=$(pgrep -P "$recorder" | grep -vx "$program")
}

@test "it records a program, judges the recording and says what to type next" {
	run -0 --separate-stderr ptdecode record -- sh -c "$BUSY; echo done"
	[[ $output == 'done' && $stderr == *'PASS perf.data: '* && $stderr == *'next: ptdecode report,'* ]]
	ptdecode report --json --children --sort comm,dso |
		jq -e '.events[0].rows | length > 0 and all(.comm == "sh")'
}

@test "the cure for a program too short for a sample does not overrun the buffer" {
	run -0 ptdecode record --perf=-F1 true
	[[ $output =~ 'too briefly'.*(--perf=[^[:space:]]+) ]]
	run -0 ptdecode record "${BASH_REMATCH[1]}" -- sh -c "${BUSY/60000/10000}"
	[[ $output != *'ran full'* && $output != *'too briefly'* ]]
}

@test "the program keeps its arguments, input, signals and status" {
	local show='cat; printf "[%s]" "$@"; grep "^Sig[IB]" /proc/self/status; ls /proc/self/fd; exit 2'
	run -2 env --ignore-signal=HUP,PIPE sh -c "$show" sh '' 'a b' --help <<<input
	local expected=$output
	run -2 env --ignore-signal=HUP,PIPE ptdecode record -q sh -c "$show" sh '' 'a b' --help <<<input
	[[ $output == "$expected" ]]
	run -139 env ptdecode record -q sh -c 'kill -SEGV $$'
	run -127 env ptdecode record -q ./absent
	[[ $output == *'cannot run ./absent: No such file'* ]]
}

@test "the program is held and recorded although all signals are blocked" {
	run -0 env --block-signal ptdecode record -q grep SigBlk /proc/self/status
	[[ $output == "$(env --block-signal grep SigBlk /proc/self/status)" && -s perf.data ]]
}

@test "a signal to us goes to the program" {
	for signal in TERM ALRM; do
		rm -f pid
		start_waiting
		kill -"$signal" "$recorder"
		eventually has_ended "$recorder"
		wait "$recorder" || status=$?
		((status == 9))
	done
}

@test "a signal from the program does not come back to it" {
	run -0 ptdecode record -q -- sh -c 'kill -USR1 $PPID
		while grep -q "^ShdPnd.*200$" /proc/$PPID/status; do :; done; sleep 0.01'
}

@test "the shell sees a program stop, go on and die of Ctrl-C" {
	python3 - <<-'EOF'
		import os, signal, subprocess
		job = subprocess.Popen(["env", "--default-signal", "ptdecode", "record", "-q", "sh", "-c",
		                        "kill -STOP $$; kill -INT $$"], process_group=0)
		signal.signal(signal.SIGALRM, lambda *_: os.killpg(job.pid, signal.SIGKILL))
		signal.alarm(30)
		assert os.WIFSTOPPED(os.waitpid(job.pid, os.WUNTRACED)[1])
		job.send_signal(signal.SIGCONT)
		assert job.wait() == -signal.SIGINT
	EOF
	ptdecode info --json | json_is .partial_file false
}

@test "if perf is killed, it says so and where the rest is" {
	start_waiting 2>errors
	kill -KILL "$perf"
	touch go
	wait "$recorder" || status=$?
	((status == 1))
	grep 'perf was ended by a signal: Killed; .* is in perf.data' errors
}

@test "it records without privileges, or names the setting in the way" {
	local dropped=()
	((EUID)) || dropped=(setpriv --bounding-set=-all)
	run "${dropped[@]}" "$(type -P ptdecode)" record -- sh -c "$BUSY"
	if (($(</proc/sys/kernel/perf_event_paranoid) <= 2)); then
		[[ $status == 0 && $output == *PASS* ]]
	else
		[[ $status == 1 && $output == *'sysctl kernel.perf_event_paranoid=2'* ]]
	fi
}

@test "an output that cannot be written is refused before the program runs" {
	run -1 ptdecode record -q -o absent/run.tar.zst -- touch ran
	[[ $output == *'cannot write absent/run.tar.zst: No such file'*' -o' && ! -e ran ]]
}

@test "if we are killed, perf finishes its file and the program goes on" {
	start_waiting
	kill -KILL "$recorder"
	eventually has_ended "$perf"
	ptdecode info --json | json_is .partial_file false
	touch go
	eventually test -e result
}

@test "it attaches for a while, and leaves the process running" {
	sh -c 'while :; do :; done' 3>&- &
	run ptdecode record -p $! --duration 200ms
	kill $!
	[[ $status == 0 && $output == *PASS* ]]
	run -1 ptdecode record -q -p $((2 ** 22 + 1))
	[[ $output == *'there is none'* ]]
}

@test "an earlier recording is kept, and keeps its name if perf fails" {
	echo earlier >perf.data
	run -1 ptdecode record -q --perf=--event=absent -- touch ran
	[[ $output == *'perf failed: '*absent* && $(<perf.data) == earlier && ! -e ran ]]
	run -1 ptdecode record --perf=--dry-run -- touch ran
	[[ $output == *'perf failed: '* && $(<perf.data) == earlier && ! -e ran ]]
	ptdecode record -q true
	[[ $(<perf.data.old) == earlier ]]
}

@test "links and folders in the place of the output lose nothing" {
	echo earlier | tee perf.data >kept.tar.zst
	ln -s perf.data perf.data.old
	ln -s absent dangling.data
	run -127 env ptdecode record -q ./absent
	run -127 env ptdecode record -q -o dangling.data ./absent
	[[ $(<perf.data) == earlier && -L dangling.data ]]
	ln -s kept.tar.zst link.tar.zst
	ptdecode record -q -o link.tar.zst -- sh -c "$BUSY"
	[[ $(<kept.tar.zst.old) == earlier ]]
	ptdecode info link.tar.zst
	mkdir results
	run -1 ptdecode record -q -o results true
	[[ $output == *'results is a folder'* && -d results ]]
}

@test "a bundle is packed at once" {
	echo earlier >run.tar.zst
	ptdecode record -q -o run.tar.zst -- sh -c "$BUSY"
	[[ $(echo run*) == 'run.tar.zst run.tar.zst.old' ]]
	tar tf run.tar.zst | grep libc
	HOME=/nonexistent ptdecode report --strict run.tar.zst
}

@test "--dry-run prints a command that works, and runs nothing" {
	ptdecode record --dry-run -o "it's.data" -- sh -c 'touch "ran $0"' here >printed
	[[ $(echo ./*) == ./printed ]]
	sh printed
	[[ -e 'ran here' && -s "it's.data" ]]
}

@test "without perf, or with no program, it says what to do" {
	run -1 env PATH=/nonexistent "$(type -P ptdecode)" record /bin/true
	[[ $output == *'needs perf'*'install linux-perf'* ]]
	run -2 ptdecode record
	run -2 ptdecode record -p 1 true
	run -2 ptdecode record --perf=--output=other.data true
	run -2 ptdecode record --duration 0 true
	run -2 ptdecode record --snapshots 2 true
}
