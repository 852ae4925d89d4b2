#!/usr/bin/env bats
load ../cli/common

@test "a recording above 4 GiB decodes exactly, in little memory" {
	"$ROOT/tests/scenario/large.py" length 4200 .
	(($(stat -c %s perf.data) > 1 << 32))
	# A limit on data leaves mapped files out, and includes what is only reserved.
	(ulimit -d $((2 << 20)) && ptdecode report --json --symfs symfs -j2 >report.json)
	json_is '[.events[0].total, .quality.complete, .quality.trace_bytes > 4294967296]' \
		"[$(jq .instructions truth.json),true,true]" <report.json
	# Each of the 64 runs in a MiB of trace ends in one system call. These are the last 100.
	ptdecode script --symfs symfs --itrace=b --ns -F time,flags \
		--time "$(printf '0.%09d,' $(((4200 * 64 - 98) * 1000)))" | grep -c syscall >count
	(($(<count) == 100))
}
