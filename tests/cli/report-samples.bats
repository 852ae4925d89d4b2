#!/usr/bin/env bats
# report on recorded samples, and report --branch-stack.
load common

two_events() {
	build_app
	sampled <<-EOF
		event fixed period=10007 fields=cpu
		event varied freq=1 fields=cpu,period
		event idle fields=cpu
		event dummy type=1 config=9 fields=cpu
		$APP_MAPS
		sample ip=0x401010 times=3
		sample ip=0x401110 tid=8 cpu=1
		sample ip=0x900000
		sample event=1 ip=0x401010 period=5
		sample event=1 ip=0x401210 period=70
		sample event=3 ip=0x401010
		$*
	EOF
}

@test "each event but the dummy has its rows, weighted by period" {
	two_events
	ptdecode report --json >json
	json_is '[.events[] | [.name, .unit, .samples, .total]]' \
		'[["fixed","events",5,50035],["varied","events",2,75],["idle","events",0,0]]' <json
	json_is '[.events[].rows[] | [.symbol, .self]]' \
		'[["first",30021],["[unknown]",10007],["second",10007],["third",70],["first",5]]' <json
	json_is '.quality | [.complete, .sample_records, .missing_binaries]' '[true,8,[]]' <json
	ptdecode report | grep -Fx 'fixed: 50,035 events in 5 samples'
}

@test "every filter applies to samples" {
	two_events
	while read -r expected options; do
		# shellcheck disable=SC2086
		ptdecode report --json $options | json_is '[.events[].samples]' "$expected"
	done <<-'EOF'
		[1,0,0] --tid 8
		[4,2,0] --cpu 0
		[0,0,0] --pid 8
		[2] --event varied
		[3,1,0] --symbols first
		[4,2,0] --dsos app --sort cpu
		[3,1,0] --time 2.5,6
	EOF
}

@test "samples at one address are told apart when the task or the mapping changes between them" {
	sampled <<-EOF
		event cycles fields=period
		map /one start=0x1000 size=0x1000
		sample ip=0x1000 period=1 times=3
		sample ip=0x5000 period=10
		sample ip=0x9000 period=100 times=2
		map /two start=0x1000 size=0x1000
		map /late start=0x5000 size=0x1000
		sample ip=0x1000 period=1 times=2
		sample ip=0x5000 period=10 times=2
		sample ip=0x1008 period=1000 times=2
		sample ip=0x1010 period=1
		comm renamed
		sample ip=0x1010 period=1 times=6
		sample ip=0x1008 period=1000 time=1500000000
	EOF
	ptdecode report --json --sort comm,dso >json
	json_is '[.events[0].rows[] | [.comm, .dso, .samples, .self]]' "$(jq -c . <<<'[
		["app", "/two", 5, 2003], ["app", "/one", 4, 1003], ["app", "[unknown]", 3, 210],
		["app", "/late", 2, 20], ["renamed", "/two", 6, 6]]')" <json
	json_is '.quality.sample_records' 20 <json
}

@test "more places than are summed at a time are all counted" {
	sampled <<-EOF
		event cycles
		sample ip=1 times=262200 step=1
		sample ip=1 times=2
		sample ip=262200 times=2
	EOF
	ptdecode report --json | json_is '[.quality.sample_records, .events[0].samples]' '[262204,262204]'
}

@test "losses and throttling make the result incomplete, and name their cures" {
	two_events lost 12
	run -0 --separate-stderr ptdecode report
	[[ ${lines[1]} == '12 records lost' && $stderr == *'12 records lost'*'larger -m'* ]]
	ptdecode report --json | json_is '.quality | [.complete, .lost_records]' '[false,12]'
	two_events throttle
	run -0 --separate-stderr ptdecode report --json
	[[ $stderr == *perf_event_max_sample_rate* ]]
	json_is '.quality | [.complete, .throttles]' '[false,1]' <<<"$output"
}

@test "samples of unknown weight are said to be so" {
	printf '%s\n' 'event cycles freq=1' 'sample times=4' | sampled
	ptdecode report | grep -F '4 samples without periods'
	ptdecode report --json | json_is '.events[0] | [.has_periods, .total]' '[false,4]'
}

@test "a binary without a build-id is called unverified, and a missing one missing" {
	two_events
	run -0 --separate-stderr ptdecode report --json
	[[ $stderr == *"/app: not verified"*--buildid-mmap ]]
	json_is '[.quality.unverified_binaries[].samples]' '[6]' <<<"$output"
	rm app
	run -0 --separate-stderr ptdecode report --json
	[[ $stderr == *"6 samples: no symbols for $PWD/app"*--symfs* ]]
	json_is '[.quality.missing_binaries[].status]' '["missing"]' <<<"$output"
	run -0 --separate-stderr ptdecode report --sort tid
	[[ -z $stderr ]]
}

@test "a traced binary without a build-id is called unverified too" {
	scenario <<-EOF
		set     build-ids=none
		code    start: nop; syscall
		trace   psb+; tip.pge start; tip.pgd
	EOF
	run -0 --separate-stderr ptdecode report --symfs symfs
	[[ $stderr == *"not verified"* ]]
}

@test "a real recording has perf's counts, until its program is replaced" {
	cp "$BUILD/tests/bench/sampled" program
	perf --buildid-dir ids record -q -e cpu-clock:u -g -- ./program 300 >/dev/null
	perf --buildid-dir ids report --stdio -q --no-children -g none -F sample,sym --dsos program |
		awk '$3 ~ /^[a-z_]+$/ { print $1, $3 }' | sort >theirs
	grep -q ' mirror$' theirs
	ptdecode report --json --dsos program |
		jq -r '.events[0].rows[] | "\(.samples) \(.symbol)"' | grep -E ' [a-z_]+$' |
		grep -v ' _' | sort | diff - <(grep -v ' _' theirs)

	id=$(readelf -n program | awk '/Build ID/ { print $3 }')
	cp "$BUILD/ptdecode" program
	run -0 --separate-stderr ptdecode report --json
	[[ $stderr == *"program (build-id $id)"*"different build"*--binary* ]]
	json_is '.quality.missing_binaries[0] | [.build_id, .status]' "[\"$id\",\"different\"]" <<<"$output"
}

@test "--branch-stack counts branches, mispredictions and cycles, and leaves wrong paths out" {
	build_app
	# Flags: 1 mispredicted, 2 predicted, cycles from bit 4, 1 << 24 on a wrong path.
	sampled <<-EOF
		event cycles fields=branches
		$APP_MAPS
		sample times=2 branches=0x401010:0x401100:0x42,0x401120:0x401200:0x2,0:0:0
		sample tid=8 branches=0x401018:0x401100:0xa1,0x401010:0x401200:0x1000002
	EOF
	ptdecode report --branch-stack --json >json
	json_is '.events[0] | [.unit, .samples, .total, .wrong_path]' '["branches",3,5,1]' <json
	json_is '[.events[0].rows[] | [.from.symbol, .to.symbol, .count, .mispredicted, .mean_cycles]]' \
		'[["first","second",3,1,6],["second","third",2,0,null]]' <json
	ptdecode report -b | grep -E '^ +3 +60.00% +1 +33.33% +6.0 +first +second$'
	ptdecode report -b --json --symbols third | json_is '.events[0].total' 2
	ptdecode report -b --json --sort tid | json_is '[.events[0].rows[] | [.tid, .count]]' '[[7,4],[8,1]]'
	ptdecode script --json --tid 8 | tail -n 1 | json_is '[.branches[].wrong_path]' '[null,true]'
}

@test "--branch-stack says why there is nothing to tabulate" {
	two_events
	run -1 ptdecode report --branch-stack
	[[ $output == *"no event has a branch stack; record with perf record -b" ]]
	run -2 ptdecode report --branch-stack --tree
	printf '%s\n' 'event cycles fields=branches branch_type=0x801' sample | sampled
	run -1 ptdecode report --branch-stack
	[[ $output == *"its LBR holds call stacks"* ]]
}

# bats test_tags=no-sanitizer
@test "--children needs no memory for each different stack" {
	build_app
	python3 - "$APP_MAPS" <<-'EOF' | sampled
		import random, sys
		random.seed(1)
		print("event cycles fields=chain", sys.argv[1], sep="\n")
		for _ in range(20000):
		    chain = ["0x401010", *random.choices(["0x401110", "0x401210"], k=100)]
		    print("sample ip=0x401010 chain=" + ",".join(chain))
	EOF
	# A tree of these stacks has 1.7 million nodes, and takes over 200 MiB.
	(ulimit -v $((150 << 10)) && ptdecode report -j1 --children --json) |
		json_is '[.events[0].rows[] | [.symbol, .self, .inclusive]]' \
			'[["first",20000000,20000000],["second",0,20000000],["third",0,20000000]]'
}
