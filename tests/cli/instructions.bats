#!/usr/bin/env bats
# mem and report --branch-stack find what is planted in programs/contended.cc.
load common

SOURCE=$ROOT/tests/cli/programs/contended.cc
# The line of an instruction in that file, and not in the headers that it includes.
OWN='def own: first(.source[] | select(.file | endswith("contended.cc")) | .line);'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	g++ -O2 -g -no-pie -o contended "$SOURCE"
	"$ROOT/tests/scenario/simulated_cores.py" "$PWD/contended" | sampled
	export DATA=$PWD/perf.data
}

line_of() {
	grep -n "// $1\$" "$SOURCE" | cut -d: -f1
}

@test "mem names the two lines that share falsely, and the one that shares truly" {
	ptdecode mem --json "$DATA" >json
	json_is "$OWN"'[.contended_lines[:2][] | [.data, .sharing, (.instructions[]
		| select(.loads + .stores > 2) | [(.ip | own), .line_offset, .loads, .stores, .tids])]]' \
		"$(printf '[["total","true_sharing",[%s,0,800,0,[7,8]]],' "$(line_of TOTAL)"
		printf '["stats","likely_false_sharing",[%s,0,400,0,[7]],[%s,8,0,400,[8]]]]' \
			"$(line_of HITS)" "$(line_of MISSES)")" <json
	ptdecode mem "$DATA" | grep -A5 'likely false sharing$' >text
	grep -E "^ +0 +[0-9]+ +\*400 +0 +7 +[0-9a-f]+ +main +contended.cc:$(line_of HITS)$" text
	grep -E "^ +8 +0 +0 +400 +8 +[0-9a-f]+ +main +contended.cc:$(line_of MISSES)$" text
}

@test "mem sorts by instruction and by source line" {
	address=$(objdump -d "$BATS_FILE_TMPDIR/contended" | awk '/lock.*<total>/ { print $1 }')
	ptdecode mem --json --sort ip "$DATA" | json_is "$OWN"'.rows[0] | [.ip.address, (.ip | own), .samples]' \
		"[\"0x${address%:}\",$(line_of TOTAL),800]"
	ptdecode mem --json --sort srcline "$DATA" |
		json_is '[.rows[] | select(.samples % 400 == 0) | [.srcline, .samples]]' \
			"$(printf '[["%s",800],["%s",400],["%s",400]]' \
				"$SOURCE:"{"$(line_of TOTAL)","$(line_of HITS)","$(line_of MISSES)"})"
	ptdecode mem --json --inline --sort symbol "$DATA" |
		json_is '.rows[0] | [(.symbol | endswith("fetch_add")), .inlined, .samples]' '[true,true,1200]'
}

@test "report -b ranks the toss of a coin first by mispredictions, though not by count" {
	ptdecode report -b --json "$DATA" | json_is "$OWN"'.events[0].branches
		| [(max_by(.mispredicted) | .from | own), .[0].count, .[0].mispredicted]' "[$(line_of COIN),400,0]"
	ptdecode report -b "$DATA" | grep -A2 'mispredicted most' | grep "main  *contended.cc:$(line_of COIN) "
	ptdecode report -b --json --sort srcline "$DATA" |
		json_is '.events[0].rows | max_by(.mispredicted) | .from.srcline' "\"$SOURCE:$(line_of COIN)\""
}

@test "without the binary, the same branch and instruction are named by their offsets" {
	branch=$(ptdecode report -b --json "$DATA" | jq -r '.events[0].branches | max_by(.mispredicted).from.offset')
	load=$(ptdecode mem --json --sort ip "$DATA" | jq -r '.rows[0].ip.offset')
	sed 's,/contended\x00,/elsewhere\x00,g' "$DATA" >perf.data
	ptdecode report -q -b >text
	grep -A2 'mispredicted most' text | grep " ${branch#0x}  *elsewhere "
	grep 'addresses are offsets in its file' text
	ptdecode mem -q | grep -E "^ +0 .* 2 tids +${load#0x} +elsewhere$"
}

# bats test_tags=no-sanitizer
@test "the library has the same answers" {
	PYTHONPATH=$ROOT/tests/library python3 -B - "$DATA" "$(line_of COIN)" "$(line_of MISSES)" <<-'EOF'
		import sys
		from pathlib import Path
		from unittest import TestCase
		import ptd

		recording, coin, misses = ptd.Recording(Path(sys.argv[1])), *map(int, sys.argv[2:])
		equal = TestCase().assertEqual

		def line_of(place):
		    return ptd.gathered("line", ptd.lib.ptd_source, recording.handle, place["function"],
		                        place["offset"])[-1]["line"]

		worst = max(ptd.Query(recording).branches(), key=lambda each: each["mispredicted"])
		equal(line_of(worst["from"]), coin)
		equal({(row["op"], row["level"]) for row in ptd.Query(recording).memory()},
		      {("load", "L1"), ("load", "L3 HITM"), ("store", "L1")})
		query = ptd.Query(recording, sort="ip,data")
		equal([(row["data"], line_of(row["ip"])) for row in query.memory() if row["stores"] == 400],
		      [("stats", misses)])
		equal([(use["line_number"], use["sharing"], use["line_offset"], use["tid"], use["locked"])
		       for use in query.contention() if use["samples"] == 400],
		      [(1, ptd.SHARING_TRUE, 0, 7, 400), (1, ptd.SHARING_TRUE, 0, 8, 400),
		       (2, ptd.SHARING_FALSE, 0, 7, 400), (2, ptd.SHARING_FALSE, 8, 8, 0)])
		TestCase().assertRaisesRegex(ptd.Failure, "only ptd_memory", query.profile)
	EOF
}
