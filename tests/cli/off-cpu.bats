#!/usr/bin/env bats
# The samples of `perf record --off-cpu`, laid out as perf's BPF program and recorder write them.
load common

AT_THE_END=0xffffffff00000000

# From perf 6.16 on. A long wait comes when it ends, from the kernel, in the name of the task that
# ran before, and with its ids swapped. Short ones are added up, and come after everything else.
with_raw_data() {
	build_app
	sampled <<-EOF
		event offcpu-time type=1 config=10 period=1 fields=raw,cpu,period
		$APP_MAPS
		comm worker tid=9
		comm wrapped tid=3
		sample kernel=1 pid=55 ip=0xffffffff81000000 period=1 waiter=9,7,600000000,0x401110,0x401010
		sample kernel=1 pid=55 ip=0xffffffff81000000 period=1 waiter=3,7,700000000,0x401210,0x401010
		sample pid=0 time=$AT_THE_END waiter=7,9,5000,0x401110,0x401010
		sample pid=0 time=$((AT_THE_END + 1)) waiter=7,7,40
	EOF
}

@test "a wait has the task, time and stack that its raw data holds" {
	with_raw_data
	ptdecode report --json --sort pid,tid,comm,symbol |
		json_is '[.events[].rows[] | [.pid, .tid, .comm, .symbol, .self]]' \
			'[[7,3,"wrapped","third",700000000],[7,9,"worker","second",600005000],[7,7,"app","[unknown]",40]]'
	ptdecode export -f folded --weight time | diff - <(
		printf '%s\n' 'wrapped;first;third 700000000' 'worker;first;second 600005000' 'app;[unknown] 40'
	)
	ptdecode script -F tid,period,ip,sym | sed -n 1,3p | xargs | diff - <(echo 9 600000000 1110 second 1010 first)
	ptdecode info --json | json_is '[.tasks[] | [.tid, .samples]]' '[[9,2],[3,1],[7,1]]'
}

@test "the sums that come at the end have no time, and do not lengthen the recording" {
	with_raw_data
	ptdecode script --json | jq -s . | json_is 'map(select(.type == "sample") | .time)' \
		'["1.000000000","2.000000000",null,null]'
	ptdecode report | sed -n 1p | grep '4 samples, 1.00 s$'
	ptdecode info | grep -w '1.00 s'
}

@test "before perf 6.16 they are plain samples" {
	build_app
	sampled <<-EOF
		event offcpu-time type=1 config=10 period=1 fields=chain,period
		$APP_MAPS
		sample time=$AT_THE_END ip=0x401110 period=5000 chain=0x401110,0x401010
	EOF
	[[ $(ptdecode export -f folded --weight time) == 'app;first;second 5000' ]]
}

@test "raw data that is too short is damage, and that of other BPF programs is left alone" {
	printf 'event %s type=1 config=10 period=1 fields=raw\nsample event=%d raw=1,2\n' offcpu-time 0 mine 1 | sampled
	ptdecode report --json | json_is '[.quality.unparsable_samples, .events[].total]' '[1,0,1]'
}
