#!/usr/bin/env bats
# Intel PT from real hardware. The traced programs are not part of the corpus: the tests that need
# them run if PROGRAMS names a folder that has them.
# shellcheck disable=SC2154
load ../cli/common

need_programs() {
	[[ -d ${PROGRAMS-} ]] || skip 'PROGRAMS is not set'
}

@test "without its binaries, a system-wide trace names exactly those that ran" {
	for file in quipper-4.14 quipper-4.14-piped; do
		run --separate-stderr -1 ptdecode report --json "$CORPUS/pt/$file.data"
		jq -r '.quality.missing_binaries[].dso' <<<"$output" >missing
		# perf gives the binary of each address in an IP packet without needing its code.
		perf --buildid-dir ids script -i "$CORPUS/pt/quipper-4.14.data" --itrace=qi -G -F event,ip,dso |
			sed -n 's/.*(\([[/].*\))$/\1/p' | grep -vx '\[unknown\]' | sort -u | diff - <(sort missing)
		while read -r dso; do
			[[ $stderr == *"$dso"* ]]
		done <missing
	done
}

@test "every byte of the real traces is a packet that the walker accepts" {
	for file in "$CORPUS"/pt/{hase,quipper}-*.data; do
		run --separate-stderr -1 ptdecode report --json "$file"
		jq -e '.quality | .trace_bytes > 0 and (.gaps | keys) == ["missing_code"]' <<<"$output"
	done
}

@test "the Skylake and Broadwell traces give the instructions that perf counts" {
	need_programs
	ptdecode report --json --binary "$PROGRAMS" "$CORPUS/pt/hase-control_flow-skylake.data" |
		jq -e '.quality.complete and .events[0].total == 1092'
	ptdecode report --json --binary "$PROGRAMS" "$CORPUS/pt/hase-loopy-broadwell-snapshot.data" |
		jq -e '.quality.complete and .events[0].total == 57'
}

@test "the AUX samples hold the PTWRITE events that perf finds" {
	[[ $(ptdecode script --itrace=w -F event "$CORPUS/pt/memgaze-ptwrite-auxsample.data" |
		grep -c ptwrite) == 85859 ]]
}
