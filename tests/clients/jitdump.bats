#!/usr/bin/env bats
# The unwinding and line records that real compilers put in their jitdumps.
load ../cli/common

TOOLS=$BUILD/clients/conda/bin

record() {
	perf record -q -o perf.data -k mono -e cpu-clock:u -F 500 --call-graph dwarf,32768 "$@"
}

teardown() {
	[[ -z ${python_pid:-} ]] || rm -f "/tmp/jit-$python_pid.dump" "/tmp/jitted-$python_pid-"*.so
	finish_test
}

@test "stacks pass through Python's trampolines, as they do after perf inject" {
	cat >app.py <<-'EOF'
		import os
		def inner(): sum(i * i for i in range(3000000))
		def outer(): inner()
		outer()
		print(os.getpid())
	EOF
	python_pid=$(record "$TOOLS/python3" -Xperf_jit app.py)
	ptdecode export -f folded --weight samples | grep py::inner >ours
	run -1 grep -v 'py::<module>.*py::outer.*py::inner' ours
	# Unlike those, script's stacks have no tail calls, so what is inferred came by the frame pointer.
	ptdecode script | awk -v RS= '/py::inner/' >stacks
	[[ -s stacks ]]
	run -1 grep -F '[inferred]' stacks
	perf inject --jit -i perf.data -o injected.data
	ptdecode export -f folded --weight samples injected.data | grep py::inner | diff ours -
}

@test "the time of JavaScript lies in the lines that do the work" {
	cat >app.js <<-'EOF'
		function work(n) {
			let sum = 0;
			for (let i = 0; i < n; i++)
				sum = Math.sin(sum + i);
			return sum;
		}
		while (process.cpuUsage().user < 800000) work(10000);
	EOF
	record "$TOOLS/node" --perf-prof --no-turbo-inlining app.js
	ptdecode report --csv --sort symbol,srcline >rows 2>warnings
	run -1 grep garbled warnings
	# A call into C returns to the line that made it.
	ptdecode script -F ip,sym,srcline | grep -A5 'ieee754::.*sin' | grep -A1 "JS:\*.*work" |
		grep -o 'app.js:[0-9]*$' | sort -u | diff - <(echo app.js:4)
}
