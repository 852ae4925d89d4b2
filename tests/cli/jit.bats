#!/usr/bin/env bats
# Code that programs generate as they run.
load common

@test "a trace through generated code decodes exactly, with an address reused" {
	case=$BUILD/cases/jit
	ptdecode report --json --strict --symfs "$case/symfs" "$case/perf.data" >report.json
	jq -es '.[0].instructions == .[1].events[0].total' "$case/truth.json" report.json
	# (NOPs + 2) * turns + 1, as in jit.c
	jq -e '[.events[0].rows[] | select(.dso | endswith(".dump")) | {(.symbol): .self}] | add ==
		{first: 10001, second: 15001, third: 40001}' report.json
}

@test "the JavaScript functions of Node.js are named from its jitdump" {
	cat >busy.js <<-'EOF'
		function collatzSteps(n) { let steps = 0; for (; n > 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2; return steps; }
		for (let n = 1; process.cpuUsage().user < 500000; n++) for (let i = 0; i < 999; i++) collatzSteps(n + i);
	EOF
	perf --buildid-dir "$PWD/ids" record -q -N -k mono -e cpu-clock:u \
		node --perf-prof --no-turbo-inlining busy.js
	ptdecode report --json | jq -e '.events[0].rows[0] | (.symbol | test("collatzSteps")) and (.dso | test("jit-[0-9]+.dump"))'
}

# with_dump COMMAND...: makes a copy of the case, whose jitdump has been through COMMAND
with_dump() {
	cp -rL "$BUILD"/cases/jit/{perf.data,symfs} .
	"$@" symfs/jit/*.dump
}

@test "a jitdump that is cut short makes the result incomplete" {
	with_dump truncate -s -30
	run -3 --separate-stderr ptdecode report --json --strict --symfs symfs
	json_is '.quality | [.complete, .partial_jitdumps]' '[false,1]' <<<"$output"
	run -3 ptdecode check --symfs symfs
	[[ $output == *'jitdumps cut short'*'1 partial jitdump'* ]]
}

@test "a jitdump that is missing is asked for by name" {
	with_dump rm
	run -3 ptdecode check --symfs symfs
	[[ $output =~ 'looked at symfs/jit/jit-'[0-9]+'.dump: not there' ]]
}

@test "a perf map with no function in it is not taken for found" {
	mkdir -p symfs/tmp
	echo junk >symfs/tmp/perf-7.map
	printf '%s\n' 'event cycles' 'map //anon start=0x1000 size=0x1000' 'sample ip=0x1000' | sampled
	run -3 ptdecode check --symfs symfs
	[[ $output == *'perf-7.map: has no line of the form'* ]]
	echo '1000 10 generated' >symfs/tmp/perf-7.map
	run -0 ptdecode check --symfs symfs
}

@test "the unwinding records of Node.js give the caller of a function that has no frame yet" {
	cat >calls.js <<-'EOF'
		function small(n) { return n % 7 ? n + 1 : n - 1; }
		function middle(n) { return small(n) + small(n + 1); }
		while (process.cpuUsage().user < 600000) for (let i = 0; i < 99999; i++) middle(i);
	EOF
	perf --buildid-dir "$PWD/ids" record -q -N -k mono -e cpu-clock:u -F 1000 --call-graph dwarf \
		node --perf-prof --perf-prof-unwinding-info --no-turbo-inlining calls.js
	ptdecode export -f folded | grep -E '\*.?small [^;]*$' >stacks
	run -1 grep -vE 'middle [^;]*;[^;]*$' stacks
}
