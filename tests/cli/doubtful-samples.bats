#!/usr/bin/env bats
# Counts that were lost, spoilt or are too large.
load common

@test "info counts a full buffer once, though perf record repeats what the kernel said" {
	printf '%s\n' 'event cycles read_format=16' sample 'lost 40' 'lost_samples 40 total=1' | sampled
	ptdecode info --json | json_is '[.losses.records, .losses.samples]' '[40,0]'
	run -0 ptdecode info
	[[ $output == *'raise perf record -m'* && $output != *'samples lost'* ]]

	printf '%s\n' 'event cycles read_format=16' sample 'lost_samples 3' | sampled
	ptdecode info --json | json_is '[.losses.records, .losses.samples]' '[0,3]'
}

# read_after LINE...: what dump makes of the READ records of a PEBS event with a period of 0x1000
read_after() {
	printf '%s\n' 'cpuid GenuineIntel,6,94,3' 'event loads precise=2 period=0x1000' "$@" | sampled
	ptdecode dump --json | jq -sc 'map(select(.name == "READ").fields.counters[])'
}

@test "the total in a READ record gets back the reloads that an old kernel left out" {
	[[ $(read_after 'sample times=3' 'read 0x2000000000123') == '[{"value":"0x3123","raw":"0x2000000000123","repair":"exact"}]' ]]
	[[ $(read_after 'sample times=3' 'sample tid=8' 'read 0x123') == '[{"value":"0x3123","raw":"0x123","repair":"exact"}]' ]]
	[[ $(read_after 'sample times=3' 'lost 1' 'read 0x123') == *'"0x3123"'*lower_bound* ]]
	[[ $(read_after 'read 0x5000000000123') == *'"0x5123"'*lower_bound* ]]
}

@test "a sound total is left alone, also where an earlier thread had its tid" {
	[[ $(read_after 'sample times=3' 'read 0x3123' 'read 0x20') == '[{"value":"0x3123"},{"value":"0x20"}]' ]]
}

# after_timeout LINE...: perf gave up reading the maps of process 7 after the first.
after_timeout() {
	printf '%s\n' 'event cycles fields=chain' "map $PWD/app start=0x401000 size=0x1000 offset=0x1000 timed_out=1" \
		'sample ip=0x401010 chain=0x401010' "$@" | sampled
}

@test "samples in no mapping after a proc-map timeout make a result incomplete" {
	local verdict='[.quality.complete, .quality.unmapped_samples]'
	build_app
	after_timeout 'sample times=3 ip=0x7f0000 chain=0x7f0000' 'fork pid=8' 'sample pid=8 ip=0x7f0000'
	for view in '' --children --tree; do
		ptdecode report --json $view | json_is "$verdict" '[false,4]'
	done
	run -3 ptdecode report --strict
	[[ $output == *'4 samples with an address in no mapping'*--proc-map-timeout* ]]
	run -3 ptdecode check
	[[ $output == *'4 unmapped samples'* ]]

	# Only a stack shows a caller that is in no mapping.
	after_timeout 'sample ip=0x401010 chain=0x401010,0x7f0000'
	ptdecode report --json | json_is "$verdict" '[true,0]'
	ptdecode report --json --children | json_is "$verdict" '[false,1]'

	after_timeout 'sample pid=9 ip=0x7f0000' 'sample kernel=1 ip=0xffffffff81000000'
	ptdecode report --json | json_is "$verdict" '[true,0]'
}

@test "the cure for a proc-map timeout works" {
	# Its code comes after so many other mappings that perf needs some milliseconds to get there.
	cc -O1 -D_GNU_SOURCE -x c -o app - <<-'EOF'
		#include <stdio.h>
		#include <string.h>
		#include <sys/mman.h>
		#include <unistd.h>
		int main(void)
		{
			static char bytes[1 << 16];
			for (int i = 0; i < 50000; i++)
				mmap(0, 4096, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			alarm(60);
			fclose(fopen("ready", "w"));
			for (;;)
				memfrob(bytes, sizeof(bytes));
		}
	EOF
	./app 3>&- &
	local pid=$!
	until [[ -e ready ]]; do sleep 0.05; done
	for limit in 1 60000; do
		perf record -q -N -e cpu-clock:u -p "$pid" --proc-map-timeout "$limit" -o "$limit.data" -- sleep 0.3
	done
	kill "$pid"
	run -3 ptdecode report --strict 1.data
	[[ $output == *'record with --proc-map-timeout 60000'* ]]
	ptdecode report --json 60000.data | json_is '[.quality.complete, (.events[0].rows[0].symbol | test("memfrob"))]' '[true,true]'
}

@test "sums of periods stop at the largest number, in every command, and say so" {
	local most=18446744073709551615 quarter=0x4000000000000000
	build_app
	sampled <<-EOF
		event cycles fields=period,chain,addr,data_src
		$APP_MAPS
		sample times=4 period=$quarter ip=0x401110 chain=0x401110,0x401010 addr=0x402000 data_src=0x1080142
		sample period=1000 ip=0x401210 chain=0x401210,0x401010 addr=0x402000 data_src=0x1080142
	EOF
	for command in 'report --json' 'report --json --children' 'report --json --tree' 'report --json --callers second' \
		'mem --json' 'annotate --json' 'export -f folded' 'export -f callgrind'; do
		# shellcheck disable=SC2086 # It is several words.
		ptdecode $command >result 2>warnings
		grep -qw "$most" result
		grep -q 'beyond 64 bits' warnings
	done
	ptdecode report --json | tee saved.json | json_is '[.quality.complete, .events[0].rows[].symbol]' '[false,"second","third"]'
	ptdecode merge --json saved.json | grep "\"total\":$most"
	run -1 ptdecode merge saved.json saved.json
	ptdecode diff --json --allow-gaps saved.json perf.data | grep -w "$most"

	# Samples without further fields are added up as the file is read.
	printf '%s\n' 'event cycles fields=period' "sample times=5 period=$quarter" | sampled
	ptdecode report --json | grep "\"total\":$most" | json_is .quality.saturated_events 1
}
