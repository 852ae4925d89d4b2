#!/usr/bin/env bats
# Answers from a session's index against those of a new session, which decodes from the start.
load common

windows_agree() {
	"$BUILD/tests/query/windows" --buildid-dir "$RECORDINGS/.debug" \
		--binary "$RECORDINGS/symfs/usr/local/bin" "$RECORDINGS/$1" "${@:2}" | tee outcome
	grep -q '^0 differ, [1-9][0-9]* from checkpoints' outcome
}

with_small_chunks() {
	windows_agree "$1" --windows 4 --chunk-size 4000
}

@test "random windows of every kind of recording that has times" {
	holds_for_all_but with_small_chunks per-thread unprivileged
}

@test "random windows with few checkpoints" {
	needs mixed
	windows_agree mixed --windows 6 --seed 2 --budget 200000
}
