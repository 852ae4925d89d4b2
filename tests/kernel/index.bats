#!/usr/bin/env bats
# Answers from a session's index against those of a new session, which decodes from the start.
load common

# Samples are left to tests/cli/index.bats, whose traces never change: among equal times, their order
# may depend on where decoding began.
windows_agree() {
	"$BUILD/tests/query/windows" --buildid-dir "$RECORDINGS/.debug" \
		--binary "$RECORDINGS/symfs/usr/local/bin" "$RECORDINGS/$1" "${@:2}" \
		--only={flat,children,tree,elapsed,lines,latency,slow,slices,tail} | tee -a outcomes
}

@test "random windows, with small chunks and with few checkpoints" {
	local name
	needs mixed task sampled tsc-only lossy
	for name in mixed task sampled tsc-only lossy; do
		echo "$name"
		windows_agree "$name" --windows 6 --chunk-size 4000
	done
	windows_agree mixed --windows 6 --seed 2 --budget 200000
	grep -q '^0 differ, [1-9][0-9]* from checkpoints' outcomes
}
