#!/usr/bin/env bats
# Time by function, inlined function and line, against the time that each instruction took in ptgen.
# bats file_tags=slow
load ../cli/common

setup_file() {
	[[ $(uname -m) == x86_64 ]] || skip "the generator needs x86-64"
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -g -o timed "$ROOT/tests/cli/programs/timed.c"
	qemu-x86_64 -cpu max -plugin "$BUILD/tests/ptgen/ptlog.so,out=log" "$PWD/timed"
	export ASAN_OPTIONS=detect_leaks=0
	"$BUILD/tests/ptgen/ptgen" --out mtc --times --cpus 2 --slice 100 --irq 40 log
	"$BUILD/tests/ptgen/ptgen" --out cyc --times --cpus 2 --slice 100 --irq 40 --cyc log
	"$BUILD/tests/ptgen/ptgen" --out undisturbed --irq 100000 log
}

# on CASE COMMAND...
on() {
	ptdecode "${@:2}" --quiet --symfs "$BATS_FILE_TMPDIR/$1/symfs" "$BATS_FILE_TMPDIR/$1/perf.data"
}

# misplaces_under PERCENT CASE: in every view. Some must, since ptgen's blocks take more than
# their instructions' share, and no trace tells that.
misplaces_under() {
	local view
	for view in '' --inline '--sort dso,srcline'; do
		for stacks in '' --children --tree; do
			# shellcheck disable=SC2086 # several options, or none
			on "$2" report --json --dsos timed $view $stacks |
				"$ROOT/tests/differential/time_errors.py" "$BATS_FILE_TMPDIR/$2" | tee errors
			tail -n 1 errors | jq -e ". < $1"
		done
	done
}

@test "with MTC packets, code without branches gets its time" {
	misplaces_under 5 mtc
}

@test "so it does with CYC packets, whose intervals span several branches" {
	misplaces_under 18 cyc
}

@test "the time is the same however the work is split, and in all views together" {
	for case in mtc cyc; do
		for view in '' '--inline --sort symbol,srcline' --tree '--tree --sort srcline'; do
			read -ra options <<<"--json $view"
			on $case report "${options[@]}" -j1 | tee whole |
				cmp - <(on $case report "${options[@]}" -j3 --chunk-size 1)
			jq '.events[0].total_ns' whole
		done | uniq >totals
		[[ $(wc -l <totals) == 1 && $(<totals) -gt 0 ]]
	done
}

@test "latency and stacks weighed by time agree with the report" {
	for case in mtc cyc; do
		own=$(on $case report --json --symbols large | jq '.events[0].total_ns')
		on $case export --format folded --weight time |
			awk -v own="$own" '/;large / { sum += $NF } END { exit (sum / own - 1) ^ 2 > 0.01 ^ 2 }'
	done
	own=$(on undisturbed report --json --symbols large | jq '.events[0].total_ns')
	on undisturbed latency --json | jq -e --argjson own "$own" '
		.functions[] | select(.symbol == "large") | .total_ns / $own - 1 | fabs < 0.02'
}

@test "callgrind has the time of each line" {
	on mtc export --format callgrind --symbols large |
		awk '/^fn=/ { own = $2 == "large" } own && /^0x/ { ns[$2] += $4 }
			END { for (line in ns) print line, ns[line] }' | sort >exported
	on mtc report --json --sort srcline --symbols large |
		jq -r '.events[0].rows[] | "\(.srcline | sub(".*:"; "")) \(.self_ns)"' | sort >reported
	(($(wc -l <reported) > 1))
	join reported exported | awk '($2 - $3) ^ 2 < 100 { print $1, $2 }' | diff reported -
}
