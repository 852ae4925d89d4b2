#!/usr/bin/env bats
load ../cli/common
load ../cli/counted

@test "lcov and genhtml read the coverage, and find what did not run" {
	trace_counted gcc -O0
	ptdecode export -o counted.info
	run -0 --separate-stderr genhtml --branch-coverage --output-directory html counted.info
	[[ -z $stderr && $output == *'functions'*'(5 of 6 functions)'* &&
		$output == *'(5 of 6 branches)'* ]]
	page=$(find html -name counted.c.gcov.html)
	grep -E '(lineNoCov|tlaUNC).* 0 .*impossible' "$page"
	grep -E '(lineCov|tlaGNC).* 2000 .*2 \* value' "$page"

	lcov --quiet --add-tracefile counted.info --add-tracefile counted.info --output-file \
		both.info
	grep -x FNDA:4000,twice both.info
}
