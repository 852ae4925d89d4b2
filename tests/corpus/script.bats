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
		[[ $(head -n 1 lines | jq -r .type) == header ]]
		jq -e . lines >/dev/null
		cmp <(ptdecode script --quiet -i "$file" -F +brstack -j1) \
			<(ptdecode script --quiet -i "$file" -F +brstack -j3)
	done
}

@test "the PTWRITEs in samples of a trace are all there" {
	ptdecode script --quiet -i "$CORPUS/pt/memgaze-ptwrite-auxsample.data" --itrace=w >listing
	[[ $(grep -c ' ptwrite: ' listing) == 85859 ]]
}

@test "the headers are perf's, but for the lines that the manual lists" {
	for file in "$CORPUS"/{pt,samples}/*.data; do
		[[ $(ptdecode info --quiet --json "$file" | jq -r .form) == file ]] || continue
		perf --buildid-dir ids script --header-only -i "$file" >theirs || continue
		# perf misreads what follows an empty section, and lists no events that lack names.
		if grep -qF '(null)' theirs || ! grep -q '^# event' theirs; then continue; fi
		echo "$file"
		ptdecode script --quiet --header-only -i "$file" |
			diff - <(sed -E '/^# (header version|data |feat |bpf_|btf |	|.* use -I to)/d' theirs)
	done
}

@test "the Skylake and Broadwell traces read as they do in perf" {
	[[ -d ${PROGRAMS-} ]] || skip 'PROGRAMS is not set'
	for file in "$CORPUS"/pt/hase-*.data; do
		path=$(ptdecode info --json "$file" | jq -r '.binaries[].dso' | grep /tests/bin/)
		install -D "$PROGRAMS/${path##*/}" "symfs$path"
		for options in --itrace=i1ie --itrace=bep "--itrace=i7igl -F +flags" --call-ret-trace \
			"--insn-trace --show-mmap-events --show-task-events --show-switch-events"; do
			read -ra words <<<"-i $file --symfs symfs --ns $options"
			echo "${words[*]}"
			# perf gives an event the flags of the branch before it.
			perf --buildid-dir ids script "${words[@]}" |
				sed -E 's/syscall( +(cbr|psb))/       \1/' >theirs
			[[ -s theirs ]]
			ptdecode script --quiet --stacks=perf "${words[@]}" | diff theirs -
		done
	done
}
