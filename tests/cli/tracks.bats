#!/usr/bin/env bats
# What lies behind the timeline of `ptdecode view`: see tests/library/tracks_test.py.
# bats file_tags=no-sanitizer
load common

tracks() {
	python3 -B "$ROOT/tests/library/tracks_test.py" "$@"
}

@test "tracks sum up the timeline" {
	tracks Tracks
}

@test "instructions are an axis, and are listed in order" {
	tracks Instructions
}

@test "activity goes by the records" {
	tracks Activity
}

@test "questions are answered while the index is built" {
	tracks Nesting
}
