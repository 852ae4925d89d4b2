#!/usr/bin/env bats
# Samples in recordings from real hardware.
load ../cli/common

samples() {
	ptdecode script --json --no-itrace --quiet "$@" | jq -c 'select(.type == "sample")'
}

# same_as_perf FILE FIELDS
same_as_perf() {
	echo "$1"
	perf --buildid-dir ids script -i "$CORPUS/samples/$1" -F "$2" >theirs
	[[ -s theirs ]]
	ptdecode script --stacks=perf --quiet -i "$CORPUS/samples/$1" -F "$2" | diff -b theirs -
}

@test "every file gives the samples that the manifest counts and digests" {
	while read -r file count digest features _; do
		echo "$file"
		samples -i "$CORPUS/$file" |
			jq -r '"\(.tid) \(.ip | ltrimstr("0x"))"' | LC_ALL=C sort >listed
		# In the one file with group reads, two members move between any two samples.
		[[ ,$features, != *,READ,* ]] || count=$((2 * count))
		[[ $(wc -l <listed) == "$count" ]]
		[[ $digest == - || $(sha256sum <listed) == "$digest"* ]]
	done < <(tail -n +2 "$CORPUS/MANIFEST.tsv")
}

@test "call chains, branch stacks, periods and latencies are perf's" {
	same_as_perf callchain-syswide-3.8.data tid,period,ip
	same_as_perf lbr-raw-callchain-syswide-3.4.data tid,ip,brstack
	same_as_perf lbr-pebs-skylake-4.14.data period,ip,brstack
	same_as_perf pebs-fixed-period-lost-samples-4.4.data event,period,ip
	same_as_perf pebs-ldlat-weightstruct-5.17.data ip,addr,weight
}

@test "precise events are PEBS on Intel alone" {
	[[ $(samples "$CORPUS/samples/lbr-pebs-haswell-6.8.data" | jq -r .source | uniq) == pebs ]]
	[[ $(samples "$CORPUS/samples/pipe-zstd-arm64-6.5.data" | jq -r .source | uniq) == counter ]]
}

@test "a real LBR call stack is the sample's address and then its call sites" {
	samples "$CORPUS/samples/lbrcs-hwidx-haswell-6.12.data" | jq -se '
		map(select(.ip | startswith("0xffff") | not)) | length > 0 and
		all([.stack[] | select(.origin == "recorded").ip] == [.ip, .branches[]?.from.ip])'
}
