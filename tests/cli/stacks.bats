# The commands that rest on call stacks, on generated cases.
load common

# on CASE COMMAND...
on() {
	ptdecode "${@:2}" --quiet --symfs "$BUILD/cases/$1/symfs" "$BUILD/cases/$1/perf.data"
}

@test "--children keeps the counts of the flat report, for traces and samples" {
	local case rows='[.events[].rows[] | select(.self > 0) | [.tid, .dso, .symbol, .self, .calls]] | sort'
	for case in multi kernel overflow lbr16; do
		on "$case" report --json --sort tid,dso,symbol | jq -c "$rows" >flat
		on "$case" report --json --sort tid,dso,symbol --children | jq -c "$rows" | cmp - flat
		[[ $(jq length flat) -gt 100 ]]
	done
}

@test "stacks are the same for any workers and chunks" {
	local case command
	for case in kernel overflow; do
		for command in 'report --tree --top all' 'latency --top all' 'script --itrace=i1000ig'; do
			# shellcheck disable=SC2086 # a command and its options
			on "$case" $command -j1 >serial && on "$case" $command -j3 --chunk-size 1 >parallel
			cmp serial parallel
		done
	done
}

@test "script keeps a thread's stack across CPUs, and labels what it infers" {
	on multi script --itrace=i1000ig256 --json >multi.json
	jq -se 'map(select(.stack)) | length > 1000 and all(.[].stack[]; .origin == "traced") and
		all(.[].stack[-1]; .dso | contains("libc") | not)' multi.json
	on overflow script --itrace=i1000ig >overflow.txt
	grep -qF ' [inferred]' overflow.txt
	grep -qF ' [tail call]' overflow.txt
}

@test "--last-insns and --last-calls are the end of each thread's whole listing" {
	on kernel script --tid 4002 --itrace=i1i -F tid,ip | tail -5000 >expected
	on kernel script --tid 4002 --last-insns 5000 -F tid,ip | cmp - expected
	[[ $(on multi script --last-calls 7 -F tid | sort | uniq -c | awk '{ print $1 }' | xargs) == '7 7 7' ]]
}

@test "--last-calls is indented alike for any chunks, and mixes with other samples and filters" {
	local case
	for case in kernel multi; do
		on "$case" script --last-calls 300 -j1 >serial
		on "$case" script --last-calls 300 -j3 --chunk-size 1 | cmp - serial
	done
	on multi script --tid 4002 --itrace=c -F tid,ip,addr | tail -900 >expected
	on multi script --tid 4002 --last-calls 900 -F tid,ip,addr | cmp - expected
	on multi script --tid 4002 --itrace=i1i --symbols malloc -F tid,ip | tail -90 >expected
	on multi script --tid 4002 --last-insns 90 --symbols malloc -F tid,ip | cmp - expected
	[[ -s expected ]]
}

@test "what is said of sampled stacks is said of those that pass the filters" {
	local tid samples
	tid=$(on lbr16 report --json --sort tid | jq '.events[0].rows[0].tid')
	for filter in "--tid=$tid" --dsos=libc.so.6; do
		samples=$(on lbr16 report --json "$filter" | jq '.events[0].samples')
		on lbr16 report --json --tree "$filter" |
			jq -e ".quality | .stacks.count == $samples and .sample_records > $samples"
	done
	run ptdecode script --tid 1 --symfs "$BUILD/cases/lbr16/symfs" "$BUILD/cases/lbr16/perf.data"
	[[ $output == *'nothing passes'* && $output != *stacks* ]]
}
