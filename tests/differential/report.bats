# report against the generator's truth, and against perf.
load ../cli/common

CASES=$BUILD/cases
EXACT=(single multi task-switch threads cyc noretcomp dense per-thread overflow snapshot kernel
	kernel-cyc real-threads fork-exec dlclose kernel-real-threads kernel-fork-exec kernel-dlclose)

# report CASE OPTION...
report() {
	ptdecode report --json --quiet --symfs "$CASES/$1/symfs" "$CASES/$1/perf.data" "${@:2}"
}

# rows KEY KEY: the instructions of a report on standard input, as sorted lines
rows() {
	jq -r ".events[0].rows[] | select(.self > 0) | \"\(.$1) \(.$2) \(.self)\"" | sort
}

# truth CASE OUTER INNER: the same from the truth
truth() {
	jq -r ".$2 | to_entries[] | .key as \$key | .value.$3 | to_entries[]
		| \"\(\$key) \(.key) \(.value)\"" "$CASES/$1/truth.json" | sort
}

@test "instructions by task and binary are the true ones" {
	for case in "${EXACT[@]}"; do
		echo "$case"
		diff <(truth "$case" tids dsos) <(report "$case" --sort tid,dso | rows tid dso)
	done
}

@test "instructions by CPU and task are the true ones" {
	for case in multi task-switch snapshot kernel kernel-cyc kernel-fork-exec; do
		echo "$case"
		diff <(truth "$case" cpus tids) <(report "$case" --sort cpu,tid | rows cpu tid)
	done
}

@test "the report is the same bytes for any number of jobs, wherever the trace is cut" {
	for case in "${EXACT[@]}" kernel-damaged; do
		echo "$case"
		report "$case" --sort cpu,comm,tid,dso,symbol -j1 >one
		for work in -j2 -j7 "-j3 --chunk-size 1"; do
			# shellcheck disable=SC2086
			report "$case" --sort cpu,comm,tid,dso,symbol $work | cmp one -
		done
	done
}

@test "only the planted overflows and damage are gaps" {
	for case in "${EXACT[@]}" kernel-damaged; do
		echo "$case"
		report "$case" | jq -e --slurpfile truth "$CASES/$case/truth.json" '$truth[0] as $t
			| .quality | .complete == ($t.overflows + $t.damaged_spots == 0)
			and (.gaps.overflow // 0) == $t.overflows
			and (.gaps | del(.overflow, .bad_packet)) == {}
			and [.first_gaps[] | select(.cause == "bad_packet") | .cpu] - [$t.damaged_cpu] == []'
	done
}

# time_errors CASE: for each task and binary with over 100 timing intervals, those and our error
time_errors() {
	report "$1" --sort tid,dso | jq --slurpfile truth "$CASES/$1/truth.json" '$truth[0] as $t
		| [.events[0].rows[] | $t.tids[.tid | tostring].dso_ns[.dso] as $true
			| {intervals: ($true / $t.timing_interval_ns), error: (.self_ns / $true - 1 | fabs)}
			| select(.intervals > 100)]'
}

@test "with CYC packets, time by task and binary is within 6%" {
	for case in cyc kernel-cyc; do
		time_errors "$case" | jq -e 'length > 5 and all(.error < 0.06)'
	done
}

@test "with MTC packets alone, it is within 5% or the error of that many samples" {
	for case in single multi threads per-thread overflow kernel; do
		time_errors "$case" |
			jq -e 'length > 0 and all(.error < ([0.05, 3 / (.intervals | sqrt)] | max))'
	done
}

@test "damage to one CPU leaves the others exact, and says who was attributed how" {
	diff <(truth kernel-damaged cpus tids | grep -v '^1 ') \
		<(report kernel-damaged --sort cpu,tid | rows cpu tid | grep -v '^1 ')
	report kernel-damaged | jq -e '.quality.queues | map(.sync_losses > 0) == [false, true, false]
		and all(.instructions_by_sync > 0) and map(.by_time_because) == [null, "lost_switch", null]'
}

@test "on the damaged CPU, each run between re-arming and the next damage is exact" {
	local case=$CASES/kernel-damaged ours

	ours=$(ptdecode script --quiet --symfs "$case/symfs" -i "$case/perf.data" --cpu 1 --itrace=i1i -F tid |
		uniq -c | awk '{ printf " %s:%s", $2, $1 }')
	# A line for each stretch that starts at the PSB after a damaged spot. The idle task can
	# follow itself, which the listing cannot show: such runs are joined, or dropped at the end.
	jq -r '.cpus."1".runs as $runs | .damage as $spots | range($spots | length) as $i
		| [range($runs | length) as $r | select($runs[$r].offset > $spots[$i].next_psb
			and ($runs[$r + 1].offset // 1e18) <= ($spots[$i + 1].offset // 1e18))
			| $runs[$r]]
		| reduce .[] as $run ([]; if .[-1].tid == $run.tid
			then .[-1].instructions += $run.instructions else . + [$run] end)
		| if .[-1].tid == 0 then .[:-1] else . end
		| map("\(.tid):\(.instructions)") | join(" ")' "$case/truth.json" >stretches
	# The case differs from one machine to the next, and has some 20 such runs.
	(($(wc -w <stretches) > 3))
	while read -r runs; do
		[[ "$ours " == *" $runs "* || -z $runs ]]
	done <stretches
}

@test "a window and what lies outside it add up to the whole" {
	local middle

	middle=$(jq -r '.cpus."0".runs | .[length / 2 | floor].start' "$CASES/kernel/truth.json")
	report kernel --time ",$middle" --chunk-size 1 >before
	report kernel --time "$(awk -F. '{ printf "%d.%09d,", $1, $2 + 1 }' <<<"$middle")" --chunk-size 1 >after
	jq -se --slurpfile truth "$CASES/kernel/truth.json" \
		'map(.events[0].total) | min > 100000 and add == $truth[0].instructions' before after
}

@test "instructions by symbol are those of perf report --itrace=i1i" {
	local case=$CASES/fork-exec

	# perf misnames PLT stubs and knows no function without a symbol: compare the rest.
	perf --buildid-dir cache report --stdio -i "$case/perf.data" --symfs "$case/symfs" \
		--itrace=i1i --sort dso,sym -F sample,dso,sym |
		awk '!/^#/ && NF == 4 && $4 !~ /^0x|@plt$|^_init$/ { print $2, $4, $1 }' | sort >theirs
	report fork-exec | jq -r '.events[0].rows[] | select(.self > 0)
		| select(.symbol | test("^0x|[@.]plt$|^_init$|^\\[") | not)
		| "\(.dso | split("/")[-1]) \(.symbol) \(.self)"' | sort >ours
	[[ $(wc -l <theirs) -gt 50 ]]
	diff theirs ours
}

@test "calls are those that perf sees arrive at each function" {
	local demo=$ROOT/testdata/demo

	# No instruction calls _start, where the trace begins.
	perf --buildid-dir cache script -i "$demo/perf.data" --symfs "$demo/symfs" --itrace=c \
		-F flags,addr,sym | awk '$1 == "call" { print $NF } END { print "_start" }' | sort | uniq -c |
		awk '{ print $2, $1 }' >theirs
	[[ $(wc -l <theirs) -gt 3 ]]
	ptdecode report --json --sort symbol --symfs "$demo/symfs" "$demo/perf.data" |
		jq -r '.events[0].rows[] | select(.calls > 0) | "\(.symbol) \(.calls)"' | sort | diff theirs -
}
