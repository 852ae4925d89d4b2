#!/usr/bin/env bats
# Real recordings, of every form, give the same results from a bundle.
load ../cli/common

results() {
	ptdecode info -q --json "$1" | jq -c 'del(.file, .wrapper)'
	# A trace whose code is missing gives status 1.
	{ env ptdecode report -q --json "$1" 2>/dev/null || (($? == 1)); } | jq -c 'del(.file)'
}

@test "every small recording survives packing" {
	count=0
	while read -r file; do
		ptdecode pack -q "$file" -o bundle
		diff <(results "$file") <(results bundle)
		count=$((count + 1))
	done < <(find "$CORPUS" -name '*.data*' -size -1000k)
	((count > 20))
}
