#!/usr/bin/env bats
# The stacks of recorded samples, against perf's and against the truth.
# bats file_tags=slow
load ../cli/common

CASES=$BUILD/cases

# record METHOD
record() {
	perf record -q -N -e cpu-clock:u -c 500000 --call-graph "$1" -o perf.data \
		-- "$BUILD/tests/bench/sampled" 150 >/dev/null
}

# A line for each sample, with the words that script prints for it.
by_sample() {
	awk -v RS= '{ $1 = $1; print }'
}

# One wrong guess can last for many samples, so a case is good or bad by where its switches fall.
@test "repaired LBR stacks are short far less often than perf's, and seldom wrong" {
	local seed=0 options
	for options in {'--lbr 16','--lbr 32','--lbr 32 --arch-lbr'}' --slice '{10,10,10,1000}; do
		# shellcheck disable=SC2086 # They are several words.
		"$BUILD/tests/ptgen/ptgen" --out "case$((++seed))" --seed "$seed" --cpus 3 --irq 10 $options \
			"$BUILD"/tests/ptgen/logs/{sort,ls,perl,sqlite}.log >/dev/null
	done
	"$ROOT/tests/bench/lbr_stacks.py" --json "$BUILD/ptdecode" "$CASES"/lbr{16,32} case* | tee scores
	jq -se '(map(.ptdecode.short_percent) | add) < 0.7 * (map(.perf.short_percent) | add)' scores
	jq -se 'length == 14 and all(.ptdecode.wrong_percent < 2)' scores
}

@test "--stacks=perf gives perf's LBR stacks, stitched or not" {
	for case in lbr16 lbr32; do
		for stitch in '' --stitch-lbr; do
			options=(script -F 'time,ip' --symfs "$CASES/$case/symfs" ${stitch:+"$stitch"})
			options+=(-i "$CASES/$case/perf.data")
			# Of an empty LBR perf prints one word, which it reads from beyond the entries.
			perf --buildid-dir ids "${options[@]}" | by_sample | awk 'NF > 2' >"theirs$stitch"
			ptdecode "${options[@]}" --stacks=perf | by_sample | awk 'NF > 2' >ours
			diff "theirs$stitch" ours
		done
		run -1 cmp -s theirs theirs--stitch-lbr
	done
}

@test "text has no room for labels, so the added frames are counted beside it" {
	options=(script --symfs "$CASES/lbr16/symfs" -i "$CASES/lbr16/perf.data")
	ptdecode "${options[@]}" >/dev/null 2>remarks
	added=$(ptdecode "${options[@]}" --json | grep -oE '"(stitched|inferred)"' | wc -l)
	((added > 0))
	tr -d , <remarks | grep -w "$added"
}

@test "text marks the entries that the code contradicts, as it does the inferred ones" {
	options=(script -q --symfs "$CASES/lbr32/symfs" -i "$CASES/lbr32/perf.data")
	ptdecode "${options[@]}" --json | jq -c '.stack[]? | select(.doubtful or .origin == "inferred")' >marked
	grep -q doubtful marked
	[[ $(ptdecode "${options[@]}" | grep -cF '[inferred]') == $(wc -l <marked) ]]
}

@test "frame-pointer chains are perf's" {
	record fp
	perf --buildid-dir ids script -F time,ip | by_sample >theirs
	[[ -s theirs ]]
	ptdecode script -F time,ip | by_sample | diff theirs -
}

@test "DWARF stacks are perf's as far as perf gets, and reach main" {
	record dwarf
	perf --buildid-dir ids script --no-inline -F time,ip | by_sample >theirs
	ptdecode script --stacks=perf --no-inline -F time,ip | by_sample >ours
	paste theirs ours | sed 's/ ffffffffffffffff//' |
		awk -F '\t' '{ same += index($2, $1) == 1 } END { exit !(NR && same > 0.98 * NR) }'
	ptdecode script --json | jq -se 'map(select(.type == "sample") | .stack) |
		(map(select(any(.symbol == "main" and .origin == "unwound"))) | length) > 0.9 * length'
	# The default text shows the calls too, and not what follows them.
	ptdecode script --no-inline -F time,ip | by_sample | paste ours - |
		awk -F '\t' '{ same += $1 == $2 } END { exit !(NR && same > 0.98 * NR) }'
}
