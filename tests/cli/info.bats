#!/usr/bin/env bats
load common

two_cpus() {
	scenario <<-EOF
		set     cyc cyc-thresh=3 mtc mtc-period=9 tsc noretcomp psb-period=2 exclude-kernel $*
		code    start: nop
		task    app tid=77
		task    worker tid=78 thread-of=app
		cpu     1 app
		trace   psb; psbend; align 32; cut truncated; psb; psbend; align 32
		at      1000 comm renamed; 1600 lost 5; 1700 lost 2
		cpu     2 worker
		trace   psb; psbend; align 32
		at      4000 sample start
	EOF
}

@test "the text explains the settings and the losses" {
	two_cpus
	ptdecode info | tee text
	while read -r phrase; do
		grep -F "$phrase" text
	done <<-'EOF'
		Cascade Lake
		an Intel PT trace of user space
		all branches, with returns in full; a PSB every 8 KiB
		timing: TSC, MTC every 512 crystal clock ticks, CYC at least 4 cycles apart
		Trace     96 B of Intel PT, 3 buffers from 2 CPUs
		On CPUs   1-2
		2 threads in 1 process:
		records lost to a full buffer: 7
		trace lost to a full buffer: 1
	EOF
	(($(wc -l <text) <= 24))
}

@test "the JSON has the same facts, from a file or a pipe" {
	for form in file pipe; do
		two_cpus form=$form
		ptdecode info --json - <perf.data | tee info.json
		jq -e --arg form $form '.schema == "ptdecode.info/1" and .form == $form and
			.partial_file == false and .cpus == [1, 2] and
			(.trace.settings | [.cyc_thresh, .mtc_period, .noretcomp, .ptw]) == [3, 9, 1, 0] and
			(.trace.queues | map([.cpu, .bytes])) == [[1, 64], [2, 32]] and
			(.tasks | map([.tid, .comm, .samples]) | sort) == [[77, "renamed", 0], [78, "worker", 1]] and
			.records.LOST == 2 and .losses.records == 7 and .losses.truncated_trace == 1' info.json
	done
}

@test "a binary has its build-id, from the table or from its map" {
	for source in table mmap; do
		two_cpus build-ids=$source
		read -r path id < <(ptdecode info --json | jq -r '.binaries[] | "\(.dso) \(.build_id)"')
		readelf -n "symfs$path" | grep "Build ID: $id$"
		ptdecode info | grep "$id  $path"
	done
}

@test "a file that was cut short is called partial" {
	two_cpus form=pipe
	truncate -s -20 perf.data
	ptdecode info | grep '^Partial '
	ptdecode info --json | jq -e '.partial_file and .damage.offset'
}

@test "a name from the recording cannot reach the terminal or break the JSON" {
	two_cpus
	LC_ALL=C sed -i 's/renamed/\x1b[2J"\xff!/' perf.data
	for command in info dump; do
		ptdecode $command | grep -F '\x1b[2J"\xff!'
		ptdecode $command --json | iconv -f UTF-8 | jq -se '[.. | strings] | any(. == "\u001b[2J\"\ufffd!")'
	done
}
