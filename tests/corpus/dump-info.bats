#!/usr/bin/env bats
# dump and info on recordings from real hardware.
load ../cli/common

@test "both commands read every file, and find the samples that the manifest counts" {
	while read -r file samples _; do
		echo "$file"
		ptdecode info "$CORPUS/$file" | grep '^Binaries '
		ptdecode info --json "$CORPUS/$file" | jq -e "[.events[].samples] | add == $samples"
		ptdecode dump "$CORPUS/$file" >text
		[[ $(grep -c '^[0-9a-f]*  SAMPLE ' text) == "$samples" ]]
		run -1 grep -E ' malformed$|bad packet' text
		ptdecode dump --json "$CORPUS/$file" | jq -r '.name // .type' >names
		[[ $(grep -cx SAMPLE names) == "$samples" ]]
	done < <(tail -n +2 "$CORPUS/MANIFEST.tsv")
}

@test "dump finds the packets that perf finds" {
	for file in "$CORPUS"/pt/{hase-*,quipper-4.14}.data; do
		perf --buildid-dir ids script -D -i "$file" 2>/dev/null |
			grep -oP '^\.  [0-9a-f]{8}:  [0-9a-f ]{48}\K[A-Z][A-Za-z.]*' | grep -vx PAD >theirs
		[[ -s theirs ]]
		ptdecode dump --json --no-pad "$file" | jq -r 'select(.type == "packet").name' |
			diff theirs -
	done
}
