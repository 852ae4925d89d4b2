#!/usr/bin/env bats
# A function that calls itself from two places has a stack of call sites for each of its calls.
load common
load counted

# fib(27) is called 2 * F(28) - 1 times. Half of those that are not the first come from each line.
CALLS=635621
FROM_EACH_LINE=317810

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >fib.c <<-'EOF'
		long fib(long n)
		{
			if (n < 2)
				return n;
			long sum = fib(n - 1);
			sum += fib(n - 2);
			return sum;
		}
		int main(void) { return fib(27) != 196418; }
	EOF
	gcc -g -o fib fib.c
	qemu-x86_64 -cpu max -plugin "$BUILD/tests/ptgen/ptlog.so,out=fib.log" "$PWD/fib"
	ASAN_OPTIONS=detect_leaks=0 "$BUILD/tests/ptgen/ptgen" --out . fib.log
}

peak_kib() {
	python3 - ptdecode "$@" -q -j1 -o result "$BATS_FILE_TMPDIR/perf.data" <<-'EOF'
		import resource, subprocess, sys
		subprocess.run(sys.argv[1:], check=True)
		print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
	EOF
}

# With a node for each call, the exports take 7 times as much, and the report 25 times.
# bats test_tags=no-sanitizer
@test "no command needs much more memory for it than a flame graph does" {
	most=$(($(peak_kib export --format flamegraph) * 5 / 2))
	for command in 'export --format pprof' 'export --format callgrind' 'report --children -s srcline'; do
		# shellcheck disable=SC2086
		peak=$(peak_kib $command)
		((peak < most))
	done
}

@test "callgrind still counts the calls from each line" {
	ptdecode export --format callgrind "$BATS_FILE_TMPDIR/perf.data" |
		awk '/^calls=/ { calls = $1; getline; print calls, $2 }' >calls
	grep -x "calls=$FROM_EACH_LINE 5" calls
	grep -x "calls=$FROM_EACH_LINE 6" calls
}

# All calls but one chain run under line 5, and all but another under line 6. The first chain has
# 14 calls, from fib(27) down by 2, and the second 27, down by 1. A call runs under 30 instructions.
@test "--children still gives each line all that ran under it" {
	ptdecode report --children --json --sort symbol,srcline "$BATS_FILE_TMPDIR/perf.data" >rows
	json_is '[.events[0].rows[] | select(.symbol == "fib").calls] | add' $CALLS <rows
	whole=$(jq '[.events[0].rows[] | select(.symbol == "fib").self] | add' rows)
	for line in 5 6; do
		under=$(jq ".events[0].rows[] | select(.srcline == \"$BATS_FILE_TMPDIR/fib.c:$line\").inclusive" rows)
		((under < whole && under > whole - 27 * 30))
	done
}
