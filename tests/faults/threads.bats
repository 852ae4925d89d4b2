#!/usr/bin/env bats
# $CHECKED is the program with ThreadSanitizer. Its workers must race nowhere, and print what a
# single worker prints.
load ../cli/common

export TSAN_OPTIONS='halt_on_error=1 exitcode=66'

# agrees CASE COMMAND...
agrees() {
	for jobs in 1 4; do
		# The sanitizer's layout of memory does not allow for all of Linux's randomisation.
		env -C "$BUILD/cases/$1" setarch -R "$CHECKED" "${@:2}" -q --symfs symfs -j$jobs \
			--chunk-size 4096 >"output$jobs" || (($? == 3))
	done
	[[ -s output1 ]]
	cmp output1 output4
}

# bats test_tags=quick
@test "counting, stacks, printing and batches" {
	agrees kernel report --sort comm,cpu,symbol,srcline
	agrees kernel-dlclose export --format folded
	agrees kernel-fork-exec script --itrace=b
	agrees jit report --json perf.data{,,,,,} ../dlclose/perf.data
	agrees lbr16 script
}

@test "every command on traces" {
	for case in kernel-damaged snapshot cyc; do
		for command in report 'report --children' 'report --time 20%-60%' annotate latency tail check \
			'script --itrace=i10usge' 'export --format '{pprof,perfetto,bolt}; do
			read -ra words <<<"$command"
			agrees $case "${words[@]}"
		done
	done
}

@test "every way to print" {
	for options in --itrace=i1i '--itrace=b --json' --call-trace '--itrace=b -F +srcline' \
		'--itrace=i1i -F ip,sym,disasm'; do
		read -ra words <<<"$options"
		agrees kernel-real-threads script "${words[@]}"
	done
}

@test "the scenarios" {
	setarch -R "$ROOT/tests/scenario/run" --ptdecode "$CHECKED" "$ROOT"/tests/scenario/cases/*.scn
}
