#!/usr/bin/env bats
# $CHECKED is the program with ThreadSanitizer. Its workers must race nowhere, and print what a
# single worker of the plain program prints.
load ../cli/common

export TSAN_OPTIONS='halt_on_error=1 exitcode=66'

# agrees CASE COMMAND...
agrees() (
	cd "$BUILD/cases/$1" || exit
	shift
	# The sanitizer's layout of memory does not allow for all of Linux's randomisation.
	diff <(setarch -R "$CHECKED" "$@" --symfs symfs -j4 --chunk-size 4096 2>&1 && echo done) \
		<(ptdecode "$@" --symfs symfs -j1 --chunk-size 4096 2>&1 && echo done) | head -n 60
	exit "${PIPESTATUS[0]}"
)

# bats test_tags=quick
@test "counting, stacks, printing and batches" {
	agrees kernel report --sort comm,cpu,symbol,srcline
	agrees kernel-dlclose export --format folded
	agrees kernel-fork-exec script --itrace=b
	agrees jit report --json perf.data{,,,,,} ../dlclose/perf.data
	agrees lbr16 script
}

@test "every command on traces" {
	for case in multi kernel-damaged snapshot per-thread cyc; do
		for command in report 'report --children' 'report --time 20%-60%' annotate latency check \
			'script --itrace=i10usge' 'export --format '{pprof,perfetto,lcov,autofdo}; do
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
