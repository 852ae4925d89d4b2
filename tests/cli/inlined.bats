#!/usr/bin/env bats
# Inlined functions and the user's own code, in every view. The answers are in programs/inlined.*.
# shellcheck disable=SC2154
load common
load counted
load schemas

COUNTED=$ROOT/tests/cli/programs/inlined.cc

setup_file() {
	share_counted g++ -O2 -static
}

@test "annotate takes an inlined function, and says where it was inlined" {
	use_counted
	ptdecode annotate --symbols spin >text
	grep -x 'spin (inlined) in .*/counted' text
	grep "in serve, at inlined.cc:$(line_of 'calls spin')$" text
	grep -E '^ *3,000 .* jne .* taken 2,700 ' text
	collect annotate annotate --symbols spin,tick
	[[ $(jq -c '[.functions[] | [.symbol, .inlined, .entered]]' output) == \
		'[["spin",true,null],["tick",null,3]]' ]]
	collect annotate annotate --symbols spin --source-only
	# The compiler gives the line a few of the instructions around it.
	jq -e ".functions[0].lines[] | select(.line == $(line_of 'takes 20')).count / 300 | . >= 20 and . < 26" output
	all_valid
}

@test "the source alone has inlined code at the line of its call, and adds up to the function" {
	use_counted
	ptdecode annotate --symbols serve --source-only >text
	grep -E "^ +[67],[0-9]{3} +[0-9.]+% +$(line_of 'calls spin') {6}spin\(\);" text
	grep -E "^ +$(line_of 'void serve')  INLINE void serve" text
	ptdecode annotate --symbols main,serve --source-only --json >lines.json
	jq -e 'all(.functions[]; .self == ([.lines[].count] | add))' lines.json
	jq -e ".functions[1].self == (.functions[0].lines[] | select(.line == $(line_of 'calls serve')).count)" \
		lines.json
	run -0 ptdecode annotate --symbols _exit --source-only
	[[ $output == *'_exit has no source lines, so its instructions are shown; build it with -g'* ]]
	run -2 ptdecode annotate --source-only --no-source
}
