#!/usr/bin/env bats
# Each allocation fails in turn.
# bats file_tags=slow,no-sanitizer
load common
load every-command

setup_file() {
	make_tiny_recordings
}

starve() {
	if grep -q __gcov_exit "$BUILD/ptdecode"; then
		skip 'gcov allocates after the program has ended'
	fi
	"$ROOT/tests/faults/starve.py" ptdecode "$@"
}

@test "whichever allocation fails, the result is the right one or one clear error" {
	for_every_command starve
}

@test "so it is when workers are running" {
	cd "$BATS_FILE_TMPDIR"
	starve script -j3 --chunk-size 1 --itrace=b --symfs symfs trace.data
	starve report -j3 --json --symfs symfs trace.data bundle.tar.zst samples.data
}

@test "a static program ends at a failed allocation too" {
	make -s -C "$ROOT" -o "$BUILD/libptdecode.a" BUILD="$PWD" ARCHIVE="$BUILD/libptdecode.a" \
		LDFLAGS="-static ${LDFLAGS-}" PKG_CONFIG='pkg-config --static'
	"$ROOT/tests/faults/excess.py" names 1000000 >perf.data
	run -1 sh -c 'ulimit -d 20000 && exec ./ptdecode report'
	[[ $output == 'ptdecode: out of memory; allow more'* ]]
}

@test "a recording that is too large to map does not stop the others" {
	cp "$BATS_FILE_TMPDIR/samples.data" huge.data
	truncate -s 1G huge.data
	ulimit -v $((256 << 10))
	run -1 --separate-stderr ptdecode report --json huge.data "$BATS_FILE_TMPDIR/samples.data"
	json_is '.error != null' $'true\nfalse' <<<"$output"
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
