#!/usr/bin/env bats
# Each allocation fails in turn.
load common
load every-command

setup_file() {
	make_tiny_recordings
}

starve() {
	"$ROOT/tests/faults/starve.py" ptdecode "$@"
}

@test "whichever allocation fails, the result is the right one or one clear error" {
	for_every_command starve
}

@test "a result that changes when memory runs out is found out" {
	cc -w -x c -o careless - <<-EOF
		#include <stdio.h>
		#include <stdlib.h>
		int main(void) { puts(malloc(1) ? "right" : "wrong"); }
	EOF
	run -1 "$ROOT/tests/faults/starve.py" ./careless
	[[ $output == *'a different result'* ]]
}

@test "running out of memory leaves the file of -o as it was" {
	mkdir out
	echo old >out/file
	run -1 env FAIL_FROM=100 FAIL_TO=100 LD_PRELOAD="$BUILD/tests/faults/no_memory.so" \
		ptdecode report "$BATS_FILE_TMPDIR/bundle.tar.zst" -o out/file
	[[ $output == *'out of memory'* && $(ls -A out) == file && $(<out/file) == old ]]
}
