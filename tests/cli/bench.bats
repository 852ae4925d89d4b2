# The benchmark's harness, with a stand-in for ptdecode. No test looks at a time.
load common

# bench_with SCRIPT: compares a ptdecode that runs SCRIPT with libipt
bench_with() {
	mkdir -p fake/tests
	ln -s "$BUILD/tests/ptgen" fake/tests/ptgen
	printf '#!/bin/sh\n%s\n' "$1" >fake/ptdecode
	chmod +x fake/ptdecode
	"$ROOT/tests/bench/bench.py" --build fake --folder "$BUILD/cases" --rows libipt \
		--cases fork-exec --runs 1
}

@test "the benchmark sees the anonymous memory of a command that counts right" {
	run -0 bench_with "jq '{events: [{total: .instructions}]}' truth.json
		exec python3 -c 'import time; held = b\"x\" * (64 << 20); time.sleep(0.3)'"
	read -ra cells <<<"${lines[-1]}"
	[[ ${cells[0]} == fork-exec ]]
	((${cells[10]%.*} >= 64 && ${cells[10]%.*} < 128))
}

@test "the benchmark gives no figures for a wrong count" {
	run -1 bench_with "echo '{\"events\": [{\"total\": 7}]}'"
	[[ ${lines[-1]} == *"failed: ptdecode counted 7 instructions"* ]]
}

@test "the benchmark gives no figures for a command that fails" {
	run -1 bench_with "echo broken >&2; exit 1"
	[[ ${lines[-1]} == *"failed: ptdecode exited with 1: broken" ]]
}

@test "a row can set one case beside another, and checks the count of each" {
	mkdir cases
	ln -s "$BUILD/cases/fork-exec" cases/plain
	cp -r "$BUILD/cases/kernel-fork-exec" cases/kernel-plain
	bench=("$ROOT/tests/bench/bench.py" --build "$BUILD" --folder cases --rows kernel --cases plain)
	run -0 "${bench[@]}" --runs 1
	[[ $output == *"in kernel-CASE"*"CPU ns/instruction"* ]]
	echo '{"instructions": 7}' >cases/kernel-plain/truth.json
	run -1 "${bench[@]}"
	[[ ${lines[-1]} == *"but 7 ran" ]]
}

@test "the serial share is measured only with the clock linked in" {
	share=("$ROOT/tests/bench/serial_share.py" --commands report --jobs 2 --)
	run -0 "${share[@]}" "$BUILD/tests/bench/ptdecode-clocked" "$BUILD/cases/fork-exec"
	[[ ${lines[1]} =~ ^report(\ +[0-9.]+\ +[0-9.]+\ +[0-9.]+%){2}$ ]]
	run -1 "${share[@]}" "$BUILD/ptdecode" "$BUILD/cases/fork-exec"
	[[ $output == *"was not linked with job_clock.c" ]]
}
