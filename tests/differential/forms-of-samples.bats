#!/usr/bin/env bats
# The forms in which perf record writes samples, recorded on the spot.
load ../cli/common
load ../cli/trust

# record OPTION...
record() {
	perf record -q -N -e cpu-clock:u -c 500000 -g "$@" -- "$BUILD/tests/bench/sampled" 200 >/dev/null
}

# same_as_perf FILE [FILE_FOR_PTDECODE]
same_as_perf() {
	perf --buildid-dir ids script -F tid,time,period,ip -i "$1" >theirs
	[[ -s theirs ]]
	ptdecode script --stacks=perf -F tid,time,period,ip -i "${2:-$1}" | diff theirs -
}

@test "compressed records, a folder of threads, and a gzipped file on standard input" {
	record -z -o compressed.data
	same_as_perf compressed.data
	record --threads -o folder.data
	same_as_perf folder.data
	gzip -k compressed.data
	same_as_perf compressed.data - <compressed.data.gz
}

@test "a file that was cut in half has the first of perf's samples, and is called partial" {
	record -o perf.data
	head -c $(($(stat -c %s perf.data) / 2)) perf.data >half.data
	perf --buildid-dir ids script -G -F time,ip | sort >theirs
	ptdecode script -G -F time,ip half.data 2>remarks | sort >ours
	[[ -s ours && -z $(comm -13 theirs ours) ]]
	grep partial remarks
}

@test "a pipe has no build-ids, so the running kernel is known by its host, release and extent" {
	grep -q '^f.* _text$' /proc/kallsyms || skip "the kernel's addresses are hidden"
	perf record -q -N -e cpu-clock:k -c 200000 -o - \
		-- dd if=/dev/urandom of=/dev/null bs=1M count=8 status=none >pipe.data ||
		skip "perf cannot record the kernel here"
	ptdecode report --json pipe.data >json
	grep -w "$(jq -r '.events[0].rows[0].symbol' json)" /proc/kallsyms
	mv pipe.data perf.data
	as_if_from_elsewhere
	ptdecode report --json 2>remarks | jq -e '.events[0].rows[0].symbol == "[unknown]"'
	grep 'no symbols for .kernel.*--kallsyms' remarks
	diff <(jq .events json) <(ptdecode report --json --kallsyms /proc/kallsyms | jq .events)
}
