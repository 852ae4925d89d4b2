#!/usr/bin/env bats
# Profiles by instruction from recordings of real hardware.
load ../cli/common

@test "a Westmere LBR gives the profile that AutoFDO's sample_merger 0.19 writes" {
	ptdecode export --quiet -o profile.autofdo "$CORPUS/samples/lbr-westmere-3.3.data"
	[[ $(grep -v : profile.autofdo | xargs) == '357 526 253' ]]
	sha256sum profile.autofdo |
		grep ^90ce4e834de9cbf60955aa2a4a97d021f32508ea42d7a7d260d614852564a4c5
}

@test "annotate accounts for the samples that report finds in binaries" {
	for file in "$CORPUS"/samples/*.data; do
		echo "$file"
		expected=$(ptdecode report --quiet --json --sort dso "$file" |
			jq '[.events[].rows[] | select(.dso != "[unknown]").samples // 0] |
				add // 0')
		((expected)) || continue
		ptdecode annotate --quiet --json --top all "$file" |
			jq -e "[.functions[].instructions[].events[]?.samples] | add == $expected"
	done
}
