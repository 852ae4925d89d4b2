#!/usr/bin/env bats
# report --shard and ptdecode merge.
# shellcheck disable=SC2154
load common

# use CASE: makes a generated case the recording of the current folder
use() {
	ln -sfn "$BUILD/cases/$1"/{perf.data,symfs,raw} .
}

report() {
	ptdecode report --quiet --json --symfs symfs "$@"
}

# shards N OPTION...: writes 1.json to N.json
shards() {
	for k in $(seq "$1"); do
		report --shard "$k/$1" -o "$k.json" "${@:2}"
	done
}

# merges_exactly N OPTION...
merges_exactly() {
	local option whole=()

	rm -f ./*.json
	shards "$@"
	for option in "${@:2}"; do
		[[ $option == --shard-from-start ]] || whole+=("$option")
	done
	ptdecode merge --json ./*.json | cmp - <(report "${whole[@]}")
}

@test "four shards under GNU parallel merge to the bytes of the unsharded report" {
	options=(--quiet --symfs symfs --sort 'cpu,tid,dso,symbol' --chunk-size 4000)
	for case in multi per-thread overflow snapshot kernel kernel-damaged kernel-cyc; do
		echo "$case"
		use $case
		parallel --will-cite ptdecode report "${options[@]}" --shard {}/4 ::: 3 1 4 2 >shards
		ptdecode merge --json - <shards | cmp - <(report "${options[@]}")
		jq -es 'map(.events[0].total) | min > 0' shards
	done
}

@test "shards are exact wherever they are cut, with filters, and when some are empty" {
	use kernel-damaged
	merges_exactly 11 --chunk-size 1 --sort symbol,comm
	# More shards than segments, so that one starts at every PSB, also long after a gap.
	merges_exactly 40 --chunk-size 1 --sort cpu,tid
	merges_exactly 3 --chunk-size 1 --time 20%-45%,50%-90% --cpu 0,2
	merges_exactly 3 --chunk-size 9000 --shard-from-start
	use jit
	merges_exactly 5
	merges_exactly 2 --chunk-size 1 --inline --sort srcline,symbol
}

@test "the first gaps of the shards are the first of the whole" {
	scenario <<-'EOF'
		code    start:: nop;  test: jz start
		trace   (psb+; tip.pge start; tnt T; ovf;)*130 psb+; tip.pge test; tip start
	EOF
	merges_exactly 3 --chunk-size 1
	ptdecode merge --json ./*.json | jq -e '.quality | .gaps.overflow == 130 and (.first_gaps | length) == 100'
}

@test "recorded samples are shared out too" {
	use lbr16
	merges_exactly 4
	jq -es 'map([.events[].samples] | add) | min > 0 and max - min <= 1' ./*.json
}

@test "a shard that starts from a wrong state is caught, and has a cure" {
	# Only the first segment tells the ratio of the core's clock; a processor repeats it.
	scenario <<-EOF
		code    start:: nop;  test: jz start
		trace   psb+ tsc=1000 cbr=10; tip.pge start; tnt T;
		        $(printf 'psb+ start tsc=%d000; tnt T;' {2..40})
	EOF
	shards 2 --chunk-size 1
	run -1 ptdecode merge 1.json 2.json
	[[ $output == *'did not start in the state'*--shard-from-start ]]
	merges_exactly 2 --chunk-size 1 --shard-from-start
	run -2 ptdecode report --shard-from-start
}

@test "missing, doubled and foreign shards are refused" {
	refuses() {
		run -1 ptdecode merge "${@:2}"
		[[ $output == *"$1"* ]]
	}
	use multi
	shards 3
	refuses 'shard 2/3 is missing (2 of 3 were given)' 3.json 1.json
	refuses 'shard 1/3 comes twice' 1.json 2.json 3.json 1.json
	refuses 'different numbers of shards' 1.json 2.json <(report --shard 3/4)
	refuses 'different options' 1.json 2.json <(report --shard 3/3 --cpu 0)
	refuses 'different options' 1.json 2.json <(report --shard 3/3 --chunk-size 9)
	refuses 'different keys' 1.json 2.json <(report --shard 3/3 --sort dso)
	refuses 'only one is a shard' 1.json 2.json <(report)
	refuses 'no saved report' perf.data
	use cyc
	refuses 'different recordings' 1.json 2.json <(report --shard 3/3)
	run -1 ptdecode diff 1.json 2.json
	[[ $output == *'1.json is one shard'* ]]
}

@test "reports and shards that version 0.1.0 saved are read whole" {
	cp "$ROOT"/testdata/saved-0.1.0/*.json .
	ptdecode merge --json report.json | cmp - report.json
	ptdecode merge --json shard-2.json shard-1.json | cmp - report.json
	ptdecode diff --json --top all report.json children.json >diff.json
	diff <(jq -r '.events[].rows[] | "\(.symbol) \(.old) \(.new)"' diff.json | sort) \
		<(jq -r '.events[].rows[] | "\(.symbol) \(.self) \(.self)"' report.json | sort)
	[[ $(jq '[.events[].rows[].old] | add' diff.json) == 2292490 ]]
}

@test "shards of version 0.1.0, which counts calls and times otherwise, merge only with each other" {
	use multi
	for number in 1 2; do
		ptdecode report -q --symfs symfs --shard $number/2 -o new$number.json
		jq '.shard.options = "0xd12b0bc33ed82630"' new$number.json >old$number.json
	done
	ptdecode merge old1.json old2.json
	run -1 ptdecode merge old1.json new2.json
	[[ $output == *'different options or versions'* ]]
}

@test "a shard refuses options that would leave rows out" {
	for options in '--top 5' '--percent-limit 1' --children --tree --branch-stack --shard={0/4,5/4,1,1/,/1,1/2x}; do
		# shellcheck disable=SC2086
		run -2 ptdecode report --shard 1/2 $options
	done
}

@test "separate runs add up" {
	use overflow
	report -o a.json
	use multi
	report -o b.json
	ptdecode merge --json a.json b.json | ptdecode merge --json - b.json >sum.json
	jq -es '
		def adds_up(f): (.[0] | f) + 2 * (.[1] | f) == (.[2] | f);
		def malloc: [.events[0].rows[] | select(.symbol == "malloc")];
		adds_up(.events[0].total) and adds_up(.events[0].total_ns) and
		adds_up(.quality.trace_bytes) and adds_up(.quality.gaps.overflow // 0) and
		adds_up(malloc[0].self) and adds_up(malloc[0].calls) and
		(.[2] | .reports == 3 and .quality.complete == false and (malloc | length) == 1)
	' a.json b.json sum.json
}

@test "times are dropped unless every run has them" {
	use multi
	report -o a.json
	jq 'del(.. | .self_ns?, .total_ns?)' a.json >b.json
	for order in 'a.json b.json' 'b.json a.json'; do
		# shellcheck disable=SC2086
		ptdecode merge --json $order | jq -e '[.. | .self_ns?, .total_ns? | values] == []'
	done
}

@test "the text has the table of report, and --top applies to both forms" {
	use kernel
	shards 2
	diff <(ptdecode merge ./*.json | sed -n '/^Instructions/,$p') \
		<(ptdecode report -q --symfs symfs | sed -n '/^Instructions/,$p')
	ptdecode merge --json --top 3 ./*.json | cmp - <(report --top 3)
}

@test "shards of a trace that cannot be decoded merge to no result" {
	scenario <<-'EOF'
		program /bin/app stored=nowhere
		code    start:: syscall
		trace   psb+; tip.pge start; tip.pgd
	EOF
	shards 2
	run -1 ptdecode merge ./*.json
	[[ $output == *'1 missing_code'* ]]
}

@test "the anonymous memory of several processes is one missing binary, merged or not" {
	mkdir symfs
	sampled <<-EOF
		event cycles
		map //anon start=0x1000 size=0x1000
		map //anon start=0x1000 size=0x1000 pid=8
		map /bin/gone start=0x8000 size=0x1000
		sample ip=0x1000 times=2
		sample ip=0x8000 times=3
		sample ip=0x1000 times=2 pid=8
	EOF
	report | json_is '[.quality.missing_binaries[] | .dso, .samples]' '["//anon",4,"/bin/gone",3]'
	merges_exactly 2
	run -3 ptdecode merge --strict ./*.json
	[[ $output == *'a part was made without /bin/gone'* ]]
	run -0 ptdecode report --symfs symfs
	[[ $output == *'//anon of process 7;'*'//anon of process 8;'* ]]
}

@test "a sum with gaps has a warning, and fails --strict" {
	use multi
	report | ptdecode merge --strict -
	use overflow
	run -3 --separate-stderr ptdecode merge --json --strict <(report)
	[[ $stderr == *'the sum is incomplete ('*overflow* ]]
}

@test "shards that did not find the same binary are refused" {
	mkdir symfs
	build_app
	printf '%s\n' 'event cycles' "$APP_MAPS" 'sample ip=0x401000 times=2' | sampled
	report --shard 1/2 -o 1.json --binary app
	report --shard 2/2 -o 2.json
	json_is .quality.has_binaries false <2.json
	run -1 ptdecode merge 1.json 2.json
	[[ $output == *"2.json did not have the same $PWD/app"* ]]
}
