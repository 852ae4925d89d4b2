#!/usr/bin/env bats
# Counts by instruction and by line, against perf, objdump and gcov.
load ../cli/common
load ../cli/counted

setup_file() {
	share_counted gcc -O2 -no-pie
}

perf_script() {
	perf --buildid-dir "$PWD/ids" script "$@"
}

# Turns lines that begin with an address of the program into "ADDRESS COUNT".
tally_program() {
	awk 'length($1) == 6 { n["0x" $1]++ } END { for (a in n) print a, n[a] }' | sort
}

# ours FILE EXPRESSION: the same from annotate, for the instructions where it is not 0.
ours() {
	ptdecode annotate --json --dsos counted --top all "$1" |
		jq -r ".functions[].instructions[] | select(($2) > 0) | \"\(.address) \($2)\"" |
			sort
}

@test "every instruction ran as often as perf says, and ranges add up to the same" {
	use_counted
	perf_script --itrace=i1i -F ip | tally_program >theirs
	(($(wc -l <theirs) > 100))
	ours perf.data .count | diff theirs -

	# Addresses of one length compare as text.
	ptdecode export --format bolt >profile
	awk 'NR == FNR && $1 != "B" { first[NR] = "0x" $2; last[NR] = "0x" $3; times[NR] = $4 }
		NR > FNR {
			n = 0
			for (r in first) if (first[r] <= $1 "" && $1 "" <= last[r]) n += times[r]
			print $1, n
		}' profile theirs | diff theirs -
}

@test "every jump and call was taken as often as perf says" {
	use_counted
	perf_script --itrace=b -F flags,ip,addr |
		awk '$1 ~ /^(call|jmp|jcc)$/ && length($2) == 6 && length($4) == 6 {
				n[$2 " " $4]++
			}
			END { for (b in n) print b, n[b] }' | sort >theirs
	(($(wc -l <theirs) > 10))
	ptdecode export --format bolt | awk '$1 == "B" && $2 != "X:0" { print $2, $3, $4 }' | sort |
		diff theirs -
}

@test "the listing has objdump's instructions, whether they ran or not" {
	use_counted
	objdump -d --no-show-raw-insn --disassemble=work counted |
		sed -nE 's/^ +([0-9a-f]+):.*/0x\1/p' >theirs
	ptdecode annotate --json --symbols work | jq -r '.functions[].instructions[].address' |
		diff theirs -
}

@test "samples fall on the instructions and lines that perf names" {
	use_counted
	sample_counted i97i
	perf_script -i sampled.data -F ip | tally_program >theirs
	(($(wc -l <theirs) > 20))
	ours sampled.data '.events[0].samples' | diff theirs -

	perf_script -i sampled.data -F ip,srcline | grep -o 'counted\.c:[0-9]*' | sort | uniq -c |
		awk '{ print $2, $1 }' >theirs
	(($(wc -l <theirs) > 5))
	ptdecode report --json --sort srcline sampled.data |
		jq -r '.events[].rows[] | "\(.srcline) \(.samples)"' | grep -o 'counted\.c:.*' |
			sort |
		diff theirs -

	ptdecode export -o sampled.info sampled.data 2>warning
	grep -F 'a line with a count of 0 may have run' warning
	sed -E 's/.*:([0-9]+) .*/^DA:\1,[1-9]/' theirs |
		while read -r line; do grep "$line" sampled.info || exit; done
}

@test "an LBR gives the ranges that lie between the entries that perf prints" {
	use_counted
	sample_counted i97il16
	perf_script -i sampled.data -F brstack | awk '{
		for (i = 2; i <= NF; i++) {
			split($(i - 1), newer, "/"); split($i, older, "/")
			if (length(older[2]) == 8 && length(newer[1]) == 8 &&
			    older[2] "" <= newer[1] "")
				n[substr(older[2], 3) " " substr(newer[1], 3)]++
		}
	} END { for (r in n) print r, n[r] }' | sort >theirs
	(($(wc -l <theirs) > 5))
	ptdecode export --format bolt sampled.data |
		awk '$1 != "B" { n[$2 " " $3] += $4 } END { for (r in n) print r, n[r] }' |
			sort | diff theirs -

	entries=$(awk -v twice="$(address_of counted twice)" \
		'$1 == twice { n += $3 } END { print n }' theirs)
	ptdecode annotate --json --symbols twice sampled.data |
		jq -e ".counts_from == \"lbr\" and .functions[0].instructions[0].count == $entries"
}

@test "coverage of an unoptimised program agrees with gcov" {
	# gcov loses count of a closing brace that is inlined.
	gcc -O0 -DINLINED= --coverage -o instrumented "$COUNTED"
	./instrumented
	gcov --json-format --branch-probabilities --stdout instrumented-counted.gcda |
		jq -r '.files[0] |
		(.functions[] | "FNDA:\(.execution_count),\(.name)"),
		(.lines | group_by(.line_number)[] |
			"DA:\(.[0].line_number),\(map(.count) | add)")' >theirs
	(($(wc -l <theirs) > 20))
	trace_counted gcc -O0 -DINLINED=
	ptdecode export -o counted.info
	run -1 grep -vxFf counted.info theirs

	# gcov lists the two ways of a branch in an order of its own.
	gcov --json-format --branch-probabilities --stdout instrumented-counted.gcda |
		jq -r '.files[0].lines[] | "\(.line_number) \(.branches[].count)"' | sort >theirs
	(($(wc -l <theirs) == 6))
	awk -F '[:,]' '$1 == "BRDA" { print $2, $5 }' counted.info | sort | diff theirs -
}
