#!/usr/bin/env bats
load ../cli/common
load ../cli/counted

@test "lcov and genhtml read the coverage, and find what did not run" {
	trace_counted gcc -O0
	ptdecode export -o counted.info
	run -0 --separate-stderr genhtml --branch-coverage --output-directory html counted.info
	[[ -z $stderr && $output == *'functions'*'(6 of 7 functions)'* &&
		$output == *'(5 of 6 branches)'* ]]
	page=$(find html -name counted.c.gcov.html)
	grep -E '(lineNoCov|tlaUNC).* 0 .*impossible' "$page"
	grep -E '(lineCov|tlaGNC).* 2000 .*2 \* value' "$page"

	lcov --quiet --add-tracefile counted.info --add-tracefile counted.info --output-file \
		both.info
	grep -x FNDA:4000,twice both.info
}

# newer PROGRAM ARGUMENTS: runs that of lcov 2.3, which checks far more.
newer() {
	PERL5LIB=$BUILD/clients/lcov/usr/share/perl5 "$BUILD/clients/lcov/usr/bin/$1" "${@:2}"
}

# Both readers must take the file, and find as many functions as it says that it has.
both_read() {
	functions=$(awk -F: '/^FNF/ { all += $2 } /^FNH/ { hit += $2 } END { print hit, "of", all }' "$1")
	genhtml --branch-coverage --no-source -o old "$1" | grep -F "($functions functions)"
	newer genhtml --branch-coverage -o new "$1" >summary
	grep -F "($functions functions)" summary
}

@test "lcov 1 and 2 accept optimised C++, and two runs of it added up" {
	for compiler in 'g++ -O2' 'clang++ -O2'; do
		$compiler -g -o shapes "$ROOT/tests/cli/programs/shapes.cc"
		trace_program shapes
		ptdecode export -o plain.info
		both_read plain.info
		trace_program shapes other
		ptdecode export -o other.info
		newer lcov --quiet --branch-coverage -a plain.info -a other.info -o both.info
	done
}

@test "they accept part of a run, and samples" {
	trace_counted gcc -O2
	ptdecode export --time "$(time_of_a_call twice 500),$(time_of_a_call twice 900)" -o part.info
	both_read part.info
	for itrace in i5000i i5000il16; do
		sample_counted $itrace
		ptdecode export --quiet --dsos counted -o sampled.info sampled.data
		both_read sampled.info
	done
}
