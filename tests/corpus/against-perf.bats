#!/usr/bin/env bats
# script --stacks=perf against perf, on every sampled recording. perf 6.1 refuses some of them:
# PERF may name a perf 6.12, which reads those.
load ../cli/common

# The path and the features of each sampled recording.
recordings() {
	awk -F'\t' '$1 ~ /^samples\// { print $1, $4 }' "$CORPUS/MANIFEST.tsv"
}

# prepare FILE FEATURES: makes `ours.data`, and `theirs.data` with the same records for perf
prepare() {
	echo "$1"
	ln -sf "$CORPUS/$1" ours.data
	if [[ $2 == *COMPRESSED2* ]]; then
		"$ROOT/tests/corpus/old_compression.py" <ours.data >theirs.data
	else
		cat ours.data >theirs.data
	fi
}

ours() { ptdecode script --stacks=perf --no-itrace --quiet -i ours.data "$@"; }
theirs() { "$perf" --buildid-dir ids script --no-itrace -i theirs.data "$@" 2>remarks; }

# same FILTER OPTION...: both print the same, and something, once it has been through FILTER
same() {
	theirs "${@:2}" >listing
	[[ -s listing ]]
	ours "${@:2}" | "$1" | diff - <("$1" <listing)
}

# compare_fields FILTER FEATURES
compare_fields() {
	same "$1" -G -F tid,time,period,ip
	[[ $2 != *br:* ]] || same "$1" -G -F ip,brstack
	[[ $2 != *WEIGHT* ]] || same "$1" -G -F ip,weight
	[[ $2 != *WEIGHT_STRUCT* ]] || same "$1" -G -F ip,ins_lat
	[[ $2 != *DATA_SRC* ]] || same "$1" -G -F ip,addr,data_src
}

# Leaves out what 6.12 prints otherwise than 6.1: the widths, the words for a data source beside
# its number, and the speculation at the end of a branch.
common_text() {
	sed -E 's, \|OP .* ([0-9a-f]+)$, \1,; s,(0x[^/ ]*(/[^/ ]*){6})/[^/ ]*,\1,g' | awk '{ $1 = $1 } 1'
}

@test "chains, branch stacks, periods, weights and data sources are those of perf 6.1" {
	perf=perf compared=0
	while read -r file features; do
		prepare "$file" "$features"
		if ! theirs -F tid >/dev/null; then
			grep 'incompatible file format' remarks
			continue
		fi
		compare_fields cat "$features"
		[[ $features != *CALLCHAIN* ]] || same cat -F tid,ip
		compared=$((compared + 1))
	done < <(recordings)
	((compared > 0))
}

@test "they are those of a newer perf too" {
	perf=${PERF:-}
	[[ $perf ]] || skip "PERF names no perf 6.12"
	while read -r file features; do
		prepare "$file" "$features"
		# Without libtraceevent it reads no pipe with tracepoints, which 6.1 does.
		[[ $features != *pipe,tracepoint* ]] || continue
		compare_fields common_text "$features"
		# It may have been built without an unwinder, and then shows no frame of such a stack.
		[[ $features == *CALLCHAIN* && $features != *dwarf* ]] || continue
		# It shows a user's frame by its address, which is in the JSON, and 6.1 by its offset.
		theirs -F tid,ip | awk -v RS= '{ $1 = $1 } 1' >listing
		[[ -s listing ]]
		ours --json | jq -r 'select(.type == "sample") |
			[.tid, (.stack[].ip | ltrimstr("0x"))] | join(" ")' | diff listing -
	done < <(recordings)
}
