#!/usr/bin/env bats
# Samples in recordings from real hardware.
load ../cli/common

samples() {
	ptdecode script --json --no-itrace --quiet "$@" | jq -c 'select(.type == "sample")'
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

@test "precise events are PEBS on Intel alone" {
	[[ $(samples "$CORPUS/samples/lbr-pebs-haswell-6.8.data" | jq -r .source | uniq) == pebs ]]
	[[ $(samples "$CORPUS/samples/pipe-zstd-arm64-6.5.data" | jq -r .source | uniq) == counter ]]
}

@test "a real LBR call stack is the sample's address and then its call sites" {
	samples "$CORPUS/samples/lbrcs-hwidx-haswell-6.12.data" | jq -se '
		map(select(.ip | startswith("0xffff") | not)) | length > 0 and
		all([.stack[] | select(.origin == "recorded").ip] == [.ip, .branches[]?.from.ip])'
}
