#!/usr/bin/env bats
# The JSON for real recordings fits the schemas.
load ../cli/common
load ../cli/schemas

@test "what is printed for small real recordings is valid" {
	while read -r file; do
		for format in info report mem; do
			collect "$format" "$format" "$file" 2>/dev/null || true
		done
		collect branches report --branch-stack "$file" 2>/dev/null || true
		head -200 <(env ptdecode script -q --json "$file") >>script.jsonl
		head -300 <(ptdecode dump -q --json "$file") >>dump.jsonl
	done < <(find "$CORPUS" -type f -name '*.data*' -size -300k)
	[[ $(wc -l <report.jsonl) -gt 20 && -s mem.jsonl && -s branches.jsonl ]]
	all_valid
}
