#!/usr/bin/env bats
# check, batches and shards on recordings from real hardware.
load ../cli/common

QUIPPER=$CORPUS/pt/quipper-4.14.data

@test "a real trace without its binaries fails, and both missing ones are named" {
	run -1 ptdecode report "$QUIPPER"
	[[ $output == *'no code for /lib64/ld-2.23.so'* && $output == *'no code for [kernel.kallsyms]'* ]]
	run -3 ptdecode check "$QUIPPER"
	[[ $output == *'missing  /lib64/ld-2.23.so'*'no instruction of the trace could be decoded'* ]]
}

@test "the same trace cut short is called partial" {
	head -c 120000 "$QUIPPER" >cut.data
	run -1 ptdecode report cut.data
	[[ $output == *'cut.data: the result is partial'* ]]
	run -3 ptdecode check cut.data
	[[ $output == *'1 partial file'* ]]
}

@test "three shards of every file merge to its report, which a batch prints too" {
	mapfile -t files < <(awk -v folder="$CORPUS" 'NR > 1 { print folder "/" $1 }' "$CORPUS/MANIFEST.tsv")
	for file in "${files[@]}"; do
		for k in 1 2 3; do
			ptdecode report -q --chunk-size 5000 --shard $k/3 "$file"
		done | env ptdecode merge -q --json - || (($? == 1))
	done >merged
	[[ $(wc -l <merged) == "${#files[@]}" ]]
	run -1 ptdecode report -q --json "${files[@]}" -o batch
	cmp merged batch
}
