#!/usr/bin/env bats
# Each allocation of the library fails in turn: see starve_library.c. With EVERY_ALLOCATION, all
# of those on the small recordings do.
load ../cli/common
load ../cli/every-command

QUESTIONS=(open info profile 'profile:sort=comm,cpu,symbol:children' 'profile:time=20%-80%'
	call_tree index slices samples)
EXPORTS=(flamegraph folded pprof callgrind perfetto chrome)
OF_CODE=(lcov bolt llvm autofdo)
OF_SOURCES=(profile:sort=srcline call_tree:inline profile+source 'source+profile:sort=srcline')

setup_file() {
	make_tiny_recordings
	ASAN_OPTIONS=detect_leaks=0 "$BUILD/tests/ptgen/ptgen" --out kernel --root "$PWD" --cpus 2 \
		--slice 2 --irq 2 --limit 8000 --chunk 1 --kernel "$BUILD/tests/ptgen/vmlinux" log log
}

# starve RECORDING STEP...
starve() {
	"$BUILD/tests/faults/starve_library" "${DEPTH-$((${EVERY_ALLOCATION-0} ? 0 : 6))}" "$@" |
		tee /dev/stderr | tail -n1 | sed 's/^/# /' >&3
}

# starve_case CASE STEP...: these are too large for every allocation.
starve_case() {
	cd "$BUILD/cases/$1" && DEPTH=6 starve perf.data:symfs=symfs:jobs=1 "${@:2}"
}

# bats test_tags=quick
@test "a trace with a kernel and source lines" {
	cd "$BATS_FILE_TMPDIR/kernel"
	starve perf.data:symfs=symfs:jobs=1 "${QUESTIONS[@]}" "${OF_SOURCES[@]}" \
		"${EXPORTS[@]}" "${OF_CODE[@]}" samples:itrace=i500ige
}

# bats test_tags=quick
@test "samples whose stacks are unwound, with C++ names and split, compressed DWARF" {
	cat >app.cc <<-'EOF'
		static inline void spin(long n) { for (volatile long i = 0; i < n; i++); }
		namespace app { __attribute__((noinline)) void work(long n) { spin(n); } }
		extern "C" void _start() { app::work(100000000); asm("syscall" :: "a"(60), "D"(0)); }
	EOF
	g++ -O1 -g -gz -gsplit-dwarf -nostdlib -static -Wl,--build-id app.cc -o app
	perf record -q -N -e cpu-clock:u -c 5000000 --call-graph dwarf,512 ./app
	starve perf.data:jobs=1 "${QUESTIONS[@]}" "${OF_SOURCES[@]}" "${EXPORTS[@]}"
}

# bats test_tags=quick
@test "a bundle, a compressed recording, a folder of binaries and branch records" {
	cd "$BATS_FILE_TMPDIR"
	starve bundle.tar.zst:jobs=1 open profile:sort=srcline
	starve trace.data.gz:binary=symfs:jobs=1 open profile
	starve samples.data:symfs=symfs:jobs=1 open call_tree samples
	mkdir folder
	tar -C folder -xf bundle.tar.zst
	starve folder:jobs=1 open profile
}

# bats test_tags=quick
@test "generated code" {
	cd "$BUILD/cases/jit"
	DEPTH=5 starve perf.data:symfs=symfs:jobs=1 open call_tree
}

@test "workers" {
	cd "$BATS_FILE_TMPDIR/kernel"
	DEPTH=8 starve perf.data:symfs=symfs:jobs=3:chunk-size=1 "${QUESTIONS[@]}" "${OF_SOURCES[@]}"
}

@test "programs with libraries, forks, threads and exceptions, and LBR call stacks" {
	starve_case kernel-fork-exec open call_tree slices samples:itrace=i5000ige
	starve_case kernel-real-threads call_tree index perfetto
	starve_case unwinding call_tree
	starve_case exceptions call_tree
	starve_case lbr16 open call_tree
}
