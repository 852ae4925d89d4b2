#!/usr/bin/env bats
# ptdecode diff, and the reading of saved reports.
# shellcheck disable=SC2154
load common

# build FOLDER PATH ADDRESS TURNS [PACKETS]: main has 2 instructions, and work 2 * TURNS + 1.
build() {
	"$ROOT/tests/scenario/generate" - "$1" <<-EOF
		program $2 at=$3
		code    main:: call work;  syscall
		        work:: nop;  jnz work;  ret
		trace   psb+; tip.pge main; (tnt T;)*$(($4 - 1)) tnt NT; tip.pgd; ${5:-pad}
	EOF
	ptdecode report -q --json --symfs "$1/symfs" "$1/perf.data" -o "$1.json"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build old /build/1/libapp.so.1 0x400000 100
	build new /build/2/libapp.so.2 0x7000000 110
	build lossy /build/3/libapp.so.2 0x400000 90 'tip.pge main; ovf'
}

setup() {
	cd "$BATS_TEST_TMPDIR" && cp -r "$BATS_FILE_TMPDIR"/* .
}

# report EVENT UNIT ROWS
report() {
	jq -n --arg name "$1" --arg unit "$2" "$3"' | {schema: "ptdecode.report/1",
		sort: ["dso", "symbol"], quality: {complete: true},
		events: [{$name, $unit, total: map(.self) | add, rows: .}]}'
}

changes() {
	ptdecode diff --json "$@" | jq -c '.events[0] | [.old, .new, (.rows[] | [.symbol, .change])]'
}

@test "functions are matched whatever the path, the version and the load address" {
	expected='[203,223,["work",20],["main",0]]'
	symfs=(--symfs old/symfs --symfs new/symfs)
	[ "$(changes "${symfs[@]}" old/perf.data new/perf.data)" = "$expected" ]
	[ "$(changes "${symfs[@]}" old.json new/perf.data)" = "$expected" ]
	[ "$(changes "${symfs[@]}" <(cat old.json) - < <(cat new/perf.data))" = "$expected" ]
	[ "$(changes new.json old.json)" = '[223,203,["work",-20],["main",0]]' ]
}

@test "the text shows what changed, and the verdicts" {
	run -3 --separate-stderr ptdecode diff --fail-above 10% --fail-symbol-above 9 old.json new.json
	[[ $output == *'from 203 to 223 instructions, +20 (+9.85%)'* ]]
	[[ $output == *'PASS: the total did not grow by more than 10%'* ]]
	[[ $output == *'FAIL: 1 row grew by more than 9%'* ]]
	[[ ${lines[-1]} =~ ^201\ +221\ +\+20\ +\+9.95%\ +FAIL\ +libapp.so\ +work$ ]]
	[[ $stderr == *'new.json grew by more than the gates allow' ]]
}

@test "a name in Go or in generated code does not lose its last word" {
	report pt instructions '[("runtime.clone", "maps.clone", "main.part", "main.(*T).cold",
		"example.org/cache.warm", "f.clone.3", "f.part.0.cold", "f.org.0", "operator/.cold" |
		{dso: "app", symbol: ., self: 1}), {dso: "jit-7.dump", symbol: "Cache.warm", self: 1}]' >a.json
	ptdecode diff --json a.json a.json | json_is '[.events[0].rows[].symbol] | sort | join(" ")' \
		'"Cache.warm example.org/cache.warm f main.(*T).cold main.part maps.clone operator/ runtime.clone"'
}

@test "a gate fails only above its limit" {
	report pt instructions '[{symbol: "f", self: 1000}]' >a.json
	report pt instructions '[{symbol: "f", self: 1001}]' >b.json
	run -0 ptdecode diff --fail-above 0.1 a.json b.json
	run -3 ptdecode diff --fail-above 0.0999% a.json b.json
	run -0 ptdecode diff --fail-above 0 a.json a.json
	run -0 ptdecode diff --fail-above 0 b.json a.json
	run -0 ptdecode diff --fail-above 150% a.json b.json
	run -2 ptdecode diff --fail-above -1 a.json b.json
}

@test "a new function fails the gate for functions, unless it is below the limit" {
	report pt instructions '[{symbol: "f", self: 1000}]' >a.json
	report pt instructions '[{symbol: "f", self: 990}, {symbol: "g", self: 10}]' >b.json
	run -3 ptdecode diff --fail-symbol-above 500 --percent-limit 1 a.json b.json
	run -0 ptdecode diff --fail-symbol-above 500 --percent-limit 1.1 a.json b.json
}

@test "filters apply to saved reports, or say why they cannot" {
	run -0 ptdecode diff --symbols main old.json new.json
	[[ $output == *'2 instructions in both'* ]]
	run -1 ptdecode diff --fail-above 0 --symbols mian old.json new.json
	[[ $output == *'nothing to compare' ]]
	run -1 ptdecode diff --tid 100 old.json new.json
	[[ $output == *'old.json: its rows have no tid to filter by'* ]]
	ptdecode report --json --symbols work --symfs old/symfs old/perf.data >part.json
	run -0 ptdecode diff part.json new.json
	[[ $output == *'part.json: --symbols work was applied to this side alone'* ]]
	run -1 ptdecode diff --fail-above 50 new.json part.json
	run -0 ptdecode diff --fail-above 50 --symbols work new.json part.json
	run -1 ptdecode diff --fail-above 50 --symbols work,main new.json part.json
}

@test "functions named by offset are matched within one build, and else are one row" {
	stripped() {
		report pt instructions "[{symbol: \"0x10\", self: $2}, {symbol: \"0x20\", self: $3}] |
			map({dso: \"/app\", build_id: \"$1\"} + .)"
	}
	[ "$(changes <(stripped aa 5 7) <(stripped aa 8 6))" = '[12,14,["0x10",3],["0x20",-1]]' ]
	[ "$(changes <(stripped aa 5 7) <(stripped bb 8 6))" = '[12,14,["[unnamed functions]",2]]' ]
	run -0 ptdecode diff <(stripped aa 5 7) <(stripped bb 8 6)
	[[ $output == *'app: functions that are named by their offsets cannot be matched across'* ]]
}

@test "different units are refused" {
	report cycles events '[{self: 1}]' >cycles.json
	report cpu-clock events '[{self: 1}]' >clock.json
	run -1 ptdecode diff old.json cycles.json
	[[ $output == *'old.json counts traced instructions and cycles.json counts cycles'* ]]
	run -1 ptdecode diff clock.json cycles.json
	[[ $output == *'the units differ'* ]]
}

@test "gaps are refused, unless they are allowed" {
	run -1 ptdecode diff --fail-above 1 old.json lossy.json
	[[ $output == *'lossy.json is incomplete (1 overflow)'*--allow-gaps* ]]
	run -1 ptdecode diff --symfs lossy/symfs lossy/perf.data old.json
	run -1 ptdecode diff old.json <(report renamed events '[{self: 1}]' | jq '.quality.complete = false')
	[[ $output == *'is incomplete'* ]]
	run -0 ptdecode diff --fail-above 1 --allow-gaps old.json lossy.json
	[[ $output == *'its counts are lower bounds'* ]]
}

@test "a report that lacks rows is refused" {
	ptdecode report --json --top 1 --symfs old/symfs old/perf.data >top.json
	run -1 ptdecode diff top.json new.json
	[[ $output == *'top.json: event 1: rows were left out'*--top* ]]
	run -1 ptdecode diff <(jq 'del(.events[0].rows[1])' old.json) new.json
	[[ $output == *'its rows add up to 201 and its total is 203'* ]]
}

@test "a report may have been through jq or Windows" {
	jq -S . old.json | sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' >pretty.json
	iconv -t UTF-16 old.json >wide.json
	jq -s . old.json >array.json
	for file in pretty.json wide.json array.json; do
		[ "$(changes $file new.json)" = "$(changes old.json new.json)" ]
	done
}

@test "what is no report is refused, with the place" {
	refuses() {
		run -1 ptdecode diff - new.json
		[[ $output == "ptdecode: standard input"*"$1"* ]]
	}
	refuses 'holds no report' </dev/null
	refuses 'column 101: the JSON is cut short' < <(head -c 100 old.json)
	refuses "holds 2 reports; add them up with 'ptdecode merge'" < <(cat old.json old.json)
	refuses 'its schema is ptdecode.info/1' < <(ptdecode info --json old/perf.data)
	refuses 'row 2: "self" is not a whole number' < <(jq '.events[0].rows[1].self = -2' old.json)
	refuses '"events" is missing' < <(jq 'del(.events)' old.json)
}

@test "names cannot break out of Markdown" {
	# shellcheck disable=SC2016
	run -0 ptdecode diff --markdown <(report pt instructions '[{symbol: "f", self: 1}]') \
		<(report pt instructions '[{dso: "a", symbol: "operator|` @all\n", self: 5}]')
	# shellcheck disable=SC2016
	[[ $output == *'| 0 | 5 | +5 | new | `a` | `operator\|\x60 @all\x0a` |'* ]]
}

@test "a gate does not pass because a filter has lost its function" {
	report pt instructions '[{symbol: "f", self: 5}]' >a.json
	report pt instructions '[{symbol: "renamed", self: 50}]' >b.json
	run -1 ptdecode diff --symbols f --fail-above 1 a.json b.json
	[[ $output == *'b.json: pt has nothing that passes the filters, so the gate'* ]]
	run -0 ptdecode diff --symbols f a.json b.json
	run -3 ptdecode diff --symbols f --fail-above 1 b.json a.json
}

@test "a gate does not rest on a binary that one side lacks, or that is not what ran" {
	report cycles events '[{dso: "/1/app", symbol: "f", self: 5}]' >named.json
	report cycles events '[{dso: "/2/app", symbol: "[unknown]", self: 5}]' |
		jq '.quality.missing_binaries = [{dso: "/2/app"}]' >bare.json
	jq '.quality.unverified_binaries = [{dso: "/1/app", misfit: "newer"}]' named.json >newer.json
	run -1 ptdecode diff --fail-symbol-above 1 named.json bare.json
	[[ $output == *'bare.json: app has names only on the other side'* ]]
	run -0 ptdecode diff --fail-above 1 named.json bare.json
	[[ $output == *'bare.json: app has names only on the other side'* ]]
	run -0 ptdecode diff --fail-symbol-above 1 bare.json bare.json
	run -3 ptdecode diff --strict bare.json bare.json
	run -1 ptdecode diff --fail-above 1 newer.json named.json
	[[ $output == *'newer.json: /1/app is probably not what ran'* ]]
	run -0 ptdecode diff --fail-above 1 --allow-gaps newer.json named.json
}
