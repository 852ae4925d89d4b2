#!/usr/bin/env bats
# What diff makes of samples. Their numbers are stated, so nothing here is left to chance.
# shellcheck disable=SC2154
load common

# samples NAME EVENT FIRST SECOND THIRD [PERIOD]: so many in each function; first calls the others
samples() {
	[[ -e app ]] || build_app
	sampled <<-EOF
		event $2 type=0 period=${6:-1000} fields=chain
		$APP_MAPS
		sample ip=0x401010 chain=0x401010 period=${6:-1000} times=$3
		sample ip=0x401110 chain=0x401110,0x401020 period=${6:-1000} times=$4
		sample ip=0x401210 chain=0x401210,0x401030 period=${6:-1000} times=$5
	EOF
	mv perf.data "$1"
}

findings() {
	ptdecode diff -q --json "$@" | jq -c '.events[0] | [.changes[]?.text, (.rows[] | select(.significant).symbol)]'
}

@test "a large ratio of few samples is noise, and the same ratio of many is not" {
	samples a instructions 500 9 500
	samples b instructions 480 16 530
	[ "$(findings a b)" = '[]' ]
	run -0 ptdecode diff a b
	[[ $output == *'within noise'*'3 rows differ within the noise'* && $output != *+77* ]]
	run -0 ptdecode diff --top all a b
	[[ $output =~ \+77.78%\ +noise ]]
	samples a instructions 500 900 500
	samples b instructions 480 1600 530
	[ "$(findings a b)" = '["second grew in its own code","second"]' ]
	ptdecode report -q --tree --json a >tree
	[ "$(findings tree b)" = '["second grew in its own code","second"]' ]
}

@test "a call that is new, and one that costs more throughout, are found in samples" {
	samples a instructions 500 500 0
	samples b instructions 500 500 100
	[ "$(findings a b)" = '["first now calls third","third"]' ]
	samples a instructions 500 500 500
	samples b instructions 1000 1000 1000
	findings a b | json_is '.[:2]' '["first costs more","first"]'
}

@test "more rows ask for more evidence" {
	# By the bound, 100 against 170 has a chance of 1 in 4,800: enough for 48 rows at 1%.
	rows() {
		jq -n "[$2, (range(1; $1) | 100)]"' | to_entries | map({symbol: "f\(.key)", self: (.value * 10), samples: .value}) |
			{schema: "ptdecode.report/1", sort: ["dso", "symbol"], quality: {complete: true},
			 events: [{name: "instructions", unit: "events", total: map(.self) | add, rows: .}]}'
	}
	[ "$(findings <(rows 40 100) <(rows 40 170))" = '["f0"]' ]
	[ "$(findings <(rows 60 100) <(rows 60 170))" = '[]' ]
}

@test "a different period is no change" {
	samples a instructions 100 200 300 10000
	samples b instructions 1010 1950 3100 1000
	[ "$(findings a b)" = '[]' ]
}

@test "where every event is a sample, the counts are exact" {
	samples a faults 100 9 100 1
	samples b faults 100 16 100 1
	run -3 ptdecode diff --fail-above 2 a b
}

@test "a gate fails, passes, or says that the samples cannot tell" {
	samples a instructions 100 100 100
	samples b instructions 110 120 100
	samples c instructions 100 400 100
	run -3 ptdecode diff --fail-above 2 a c
	run -3 ptdecode diff --fail-symbol-above 10 a c
	run -0 ptdecode diff --fail-above 100 --strict a b
	[[ $output == *'PASS: the total'* ]]
	run -0 --separate-stderr ptdecode diff -q --fail-above 2 --fail-symbol-above 2 a b
	[[ $output == *'UNSURE: the total may have grown by more than 2%: by -'*'UNSURE: 3 rows'* ]]
	[[ $stderr == *'the samples cannot tell'* ]]
	run -3 ptdecode diff --fail-above 2 --strict a b
	ptdecode diff --json --fail-above 2 a b |
		json_is '[.passed, .unsure, (.events[0] | .least_percent < 0, .most_percent > 10)]' '[true,true,true,true]'
}

@test "times may differ from run to run, by as much as --noise says" {
	samples a cycles 3000 3000 3000
	samples b cycles 3450 3450 3450
	run -0 ptdecode diff --fail-above 2 a b
	[[ $output == *'within noise'*UNSURE* ]]
	run -3 ptdecode diff --fail-above 2 --noise 5 a b
}
