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
