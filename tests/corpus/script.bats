#!/usr/bin/env bats
# script on recordings from real hardware.
load ../cli/common

@test "the samples of every file have the digest that the manifest gives" {
	awk -F'\t' 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "tid_ip_digest") column = i }
		NR > 1 && $column != "-" { print $1, $column }' "$CORPUS/MANIFEST.tsv" >digests
	[[ -s digests ]]
	while read -r file digest; do
		echo "$file"
		ptdecode script --quiet -i "$CORPUS/$file" --no-itrace -G -F tid,ip >listing
		[[ $(awk 'NF { print $1, $2 }' listing | LC_ALL=C sort | sha256sum) == "$digest"* ]]
	done <digests
}

@test "every file gives JSON, and the same for any number of jobs" {
	for file in "$CORPUS"/samples/*.data; do
		echo "$file"
		ptdecode script --quiet -i "$file" --json -j1 >lines
		[[ $(jq -r .type lines | head -n 1) == header ]]
		jq -e . lines >/dev/null
		cmp <(ptdecode script --quiet -i "$file" -F +brstack -j1) \
			<(ptdecode script --quiet -i "$file" -F +brstack -j3)
	done
}

@test "the PTWRITEs in samples of a trace are all there" {
	ptdecode script --quiet -i "$CORPUS/pt/memgaze-ptwrite-auxsample.data" --itrace=w >listing
	[[ $(grep -c ' ptwrite: ' listing) == 85859 ]]
}
