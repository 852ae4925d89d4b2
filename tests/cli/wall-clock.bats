#!/usr/bin/env bats
# --weight time and elapsed, clock events, and windows in which a thread only waits.
# shellcheck disable=SC2016
load common

# A tick is a nanosecond. The child lives from 1000 to 20000. It waits 500 for its first turn,
# enters nap() at 2000, and is off the CPU from 2100 to 6100 and from 6200 to 9900. work() runs from
# 10000 to 13000, with a fault of 700. The exit takes 7000.
planted_waits() {
	scenario <<-EOF
		set     nonturbo=1 switches=${1:-task}
		code    main:: call nap; call work; jz 1f; 1: syscall
		        nap:: jz 2f; 2: syscall; woken: ret
		        work:: jz 3f; 3: nop; faults: nop; jz 4f; 4: ret
		task    app
		task    other
		cpu     0 app
		trace   psb+ tsc=900 cbr=1; cyc 700; tip.pge main; cyc 0; tnt T; cyc 400; tip.pgd
		        cyc 8000; tip.pge woken; tnt TT; cyc 1000; fup faults; tip.pgd
		        cyc 700; tip.pge faults; cyc 1300; tnt TTT; tip.pgd; tsc 21000
		at      1000 fork child tid=200; 1450 switch-out child; 1500 switch-in child
		        2100 switch-out other; 6100 switch-in child; 6200 switch-out other
		        9900 switch-in child; 20000 exit
	EOF
}

elapsed() {
	ptdecode export -q --symfs symfs -f folded --weight elapsed "$@" | cut -d';' -f2- | sort
}

@test "waits are leaves under the stack that waited, and all adds up to the thread's life" {
	for switches in task cpu-wide; do
		planted_waits $switches
		diff <(elapsed) - <<-'EOF'
			[not traced] 100
			[off CPU] 500
			main;[untraced system call] 7000
			main;nap 400
			main;nap;[off CPU] 7700
			main;nap;[untraced system call] 300
			main;work 2300
			main;work;[untraced interrupt or fault] 700
		EOF
	done
}

@test "a thread that is older than the recording lives from its first run on" {
	scenario <<-'EOF'
		set     nonturbo=1
		code    main:: syscall
		task    app
		task    other
		cpu     0 other
		trace   psb+ tsc=1000 cbr=1; cyc 2300; tip.pge main; tip.pgd; tsc 9000
		at      3000 switch app; 4000 switch other
	EOF
	[[ $(elapsed --time ,+7999ns | xargs) == '[not traced] 300 main;[off CPU] 5000 main;[untraced system call] 700' ]]
}

@test "a window has its part of a wait or a run, though nothing is dated in it" {
	planted_waits
	[[ $(elapsed --time +2us,+2999ns) == 'main;nap;[off CPU] 1000' ]]
	[[ $(elapsed --time +10900ns,+10999ns) == 'main;work 100' ]]
	[[ $(elapsed --time +200ns,+299ns) == '[off CPU] 100' ]]
	[[ $(elapsed --time '+5100ns,+5249ns +15us,' | xargs) == \
		'main;[untraced system call] 4100 main;nap;[off CPU] 100 main;nap;[untraced system call] 50' ]]
}

@test "a timeline has the calls and waits that reach over a window, cut to it" {
	slices() {
		ptdecode export -q --symfs symfs -f chrome --time "$1" |
			jq -c '[.traceEvents[] | select(.ph == "B" or .ph == "E") | [.name, .ts]] | flatten'
	}
	planted_waits
	[[ $(slices +2100ns,+3100ns) == '["main",3,"nap",3,"[off CPU]",3,"[off CPU]",4,"nap",4,"main",4]' ]]
	[[ $(slices +11100ns,+11600ns) == '["main",12,"work",12,"work",12.5,"main",12.5]' ]]
	[[ $(slices +15100ns,) == '["main",16,"[not traced]",16,"[not traced]",20,"main",20]' ]]
}

@test "every view is ranked by the weight" {
	first_rows() {
		ptdecode report --symfs symfs --sort symbol "${@:2}" | sed -n "6,$((5 + $1))p" | sed 's,^ *,,' | tr -s ' ' | paste -sd,
	}
	planted_waits
	[[ $(first_rows 1 --weight time) == '2.30 us 85.19% 1 5 work' ]]
	[[ $(first_rows 2 --weight elapsed) == \
		'8.20 us 43.16% - - [off CPU],7.30 us 38.42% - - [untraced system call]' ]]
	[[ $(first_rows 2 --weight elapsed --children) == '18.4 us 96.84% '*' main,8.40 us 44.21% '*' nap' ]]
	[[ $(first_rows 3 --weight elapsed --tree) == *'main,8.40 us '*'nap,7.70 us '*'[off CPU]' ]]
	ptdecode report --symfs symfs --json --weight elapsed --callers '[off CPU]' |
		json_is '[.events[0].nodes[] | .symbol, .inclusive_elapsed_ns]' '["[off CPU]",8200,"nap",7700,"main",7700]'
	ptdecode report --symfs symfs --json --weight elapsed --callees nap |
		json_is '[.events[0].nodes[].self_elapsed_ns]' '[400,7700,300]'
	[[ $(elapsed --symbols work | xargs) == 'main;work 2300 main;work;[untraced interrupt or fault] 700' ]]
	ptdecode export --symfs symfs --weight elapsed -o out.callgrind
	callgrind_annotate --inclusive=yes --show=Elapsed_ns --sort=Elapsed_ns out.callgrind | grep '^ *8,400 .*:nap'
	run -2 ptdecode report --sort time
	[[ $output == *'--weight time'* ]]
}

@test "without switch records or times, it says what would give more" {
	scenario <<-'EOF'
		set     nonturbo=1 switches=none
		code    main:: syscall; woken: jmp *%rax
		trace   psb+ tsc=1000 cbr=1; tip.pge main; tip.pgd; cyc 800; tip.pge woken; tip.pgd
	EOF
	run -0 ptdecode report --symfs symfs --weight elapsed
	[[ $output == *'record with --switch-events'* && $output == *'800 ns '*'[untraced system call]'* ]]
	scenario <<-'EOF'
		code    main:: syscall
		trace   psb+; tip.pge main; tip.pgd
	EOF
	for weight in time elapsed; do
		run -1 ptdecode report --symfs symfs --weight $weight
		[[ $output == *'record with -e intel_pt/'* ]]
	done
}

@test "the threads of real programs live and wait as long as their records say" {
	local case window
	for case in real-threads fork-exec task-switch; do
		case=$BUILD/cases/$case
		window=$(ptdecode info --json "$case/perf.data" | jq -r '.first_time | sub("\\."; "")')
		for window in '' "$((window + 100000)) $((window + 200000))"; do
			# shellcheck disable=SC2086 # no words, or two
			ptdecode report --symfs "$case/symfs" "$case/perf.data" --weight elapsed --sort tid,symbol --json \
				${window:+--time "$(sed -E 's/([0-9]{9})\b/.\1/g; s/ /,/' <<<"$window")"} |
				"$ROOT/tests/cli/lifetimes.py" "$case/perf.data" 350 $window
		done
	done
}

@test "an empty window names the span of the recording, in every command" {
	planted_waits
	for command in report 'report --tree' latency script annotate 'annotate -S nap' 'export -f folded' check; do
		# shellcheck disable=SC2086 # a command and its options
		env ptdecode $command --symfs symfs --time +1s, >said 2>&1 || true
		grep -F 'the recording spans 0.000000900,0.000021000, or 20.1 us from +0' said
	done
}

@test "the samples of perf record --off-cpu are waits too" {
	build_app
	sampled <<-EOF
		event cpu-clock type=1 config=0 period=1000 fields=chain
		event offcpu-time type=1 config=10 period=1 fields=chain,period
		$APP_MAPS
		sample ip=0x401010 chain=0x401010 times=2
		sample event=1 time=0xffffffff00000000 ip=0x401110 period=5000 chain=0x401110,0x401010
	EOF
	[[ $(ptdecode export -f folded --weight elapsed | paste -sd,) == 'app;first 2000,app;first;second;[off CPU] 5000' ]]
}

@test "a clock is shown as time" {
	build_app
	sampled <<-EOF
		event cpu-clock type=1 config=0 period=250000 fields=chain
		$APP_MAPS
		sample ip=0x401110 chain=0x401110,0x401010 times=6
	EOF
	ptdecode report --json -o saved.json
	for command in report 'report --children' 'report --tree' 'merge saved.json'; do
		# shellcheck disable=SC2086 # a command and its options
		ptdecode $command >table
		grep '^cpu-clock: 1.50 ms' table
		grep '^ *1.50 ms .*second$' table
	done
	ptdecode annotate -S second | grep '^6 samples of cpu-clock, 1.50 ms'
	run -1 ptdecode report --weight elapsed
	[[ $output == *'needs a trace or switch records; record with'* ]]
}

# bats test_tags=slow
@test "samples have the sleeps of a program, under their stacks if the switches were sampled" {
	((EUID == 0)) || skip 'only root can sample switches'
	cc -O1 -fno-omit-frame-pointer -o sleeper -x c - <<-'EOF'
		#define SLEEP(ms) long result = 35, time[] = { 0, ms * 1000000 }; \
			asm volatile("syscall" : "+a"(result) : "D"(time), "S"(0) : "rcx", "r11", "memory")
		__attribute__((noinline)) void doze(void) { SLEEP(10); }
		__attribute__((noinline)) void slumber(void) { SLEEP(40); }
		int main(void) { doze(); slumber(); doze(); }
	EOF
	perf record -q -g --switch-events -e cpu-clock -e cs/period=1/ -o stacks.data ./sleeper
	ptdecode export -f folded --weight elapsed stacks.data | awk '/off CPU/ {
		doze += /;doze;/ * $NF; slumber += /;slumber;/ * $NF
	} END { print doze, slumber; exit doze < 15e6 || slumber < 35e6 }'
	local asleep
	# A millisecond of the longest time from a switch in slumber() to the next switch.
	asleep=$(ptdecode script -F time,ip,sym -e cs/period=1/ stacks.data | awk '
		/:/ { if (slept && $1 - time > most) { most = $1 - time; start = time }; time = $1 + 0; slept = 0 }
		/ slumber$/ { slept = 1 }
		END { printf "%.6f,%.6f", start + 0.001, start + 0.002 }')
	ptdecode export -f folded --weight elapsed --time "$asleep" stacks.data | grep ';slumber;.*off CPU. 1000001$'
	perf record -q --switch-events -e cpu-clock -o records.data ./sleeper
	for file in stacks.data records.data; do
		ptdecode report --weight elapsed --sort tid,symbol --json $file 2>$file.said |
			"$ROOT/tests/cli/lifetimes.py" $file 0
	done
	grep 'no sample tells which stack waited' records.data.said
}
