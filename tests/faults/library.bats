#!/usr/bin/env bats
# Each allocation of the library fails in turn: see starve_library.c. With EVERY_ALLOCATION, all
# of those on the small recordings do.
load ../cli/common
load ../cli/every-command

QUESTIONS='open info profile profile:sort=comm,cpu,symbol:children call_tree index slices samples tail'
QUESTIONS+=' latency:symbols=is_prime:by=instructions:explain=1'
FILTERED='windows:time=10%/2 profile:time=20%-80% profile:cpu=0:symbols=main index+call_tree:time=70%-90%'
OF_SOURCES='profile:sort=srcline call_tree:inline profile+source source+profile:sort=srcline'
EXPORTS='flamegraph folded pprof callgrind perfetto chrome'
BY_NAME='call_tree:callers=_start profile:symbols=other profile:symbols=othe'
OF_CODE='annotate lcov bolt llvm autofdo'

setup_file() {
	make_tiny_recordings
	ASAN_OPTIONS=detect_leaks=0 "$BUILD/tests/ptgen/ptgen" --out kernel --root "$PWD" --cpus 2 \
		--slice 2 --irq 2 --limit 8000 --chunk 1 --kernel "$BUILD/tests/ptgen/vmlinux" log log
}

# starve STEPS RECORDING...: with DEPTH set, never every allocation.
starve() {
	"$BUILD/tests/faults/starve_library" "${DEPTH-$((${EVERY_ALLOCATION-0} ? 0 : 6))}" "$@" |
		tee /dev/stderr | tail -n1 | sed 's/^/# /' >&3
}

# starve_case CASE STEPS
starve_case() {
	DEPTH=6 starve "$2" "$BUILD/cases/$1/perf.data:symfs=$BUILD/cases/$1/symfs:jobs=1"
}

# bats test_tags=quick
@test "a trace with a kernel and source lines" {
	cd "$BATS_FILE_TMPDIR/kernel"
	starve "$QUESTIONS $FILTERED $OF_SOURCES $EXPORTS $OF_CODE samples:itrace=i500ige" \
		perf.data:symfs=symfs:jobs=1:chunk-size=1024
}

# bats test_tags=quick
@test "tracks" {
	cd "$BATS_FILE_TMPDIR/kernel"
	starve 'activity tracks:time=50%-52% unrolled steps' perf.data:symfs=symfs:jobs=1:chunk-size=1024
}

# bats test_tags=quick
@test "samples whose stacks are unwound, with C++ names and split, compressed DWARF" {
	cat >app.cc <<-'EOF'
		#include <unistd.h>
		static inline void spin(long n) { for (volatile long i = 0; i < n; i++); }
		namespace app { __attribute__((noinline)) void work(long n) { spin(n); } }
		extern "C" __attribute__((noinline)) void other() { spin(100000000); }
		extern "C" void _start() { app::work(100000000); other(); _exit(0); }
	EOF
	g++ -O1 -g -gz -gsplit-dwarf -nostartfiles -static -Wl,--build-id app.cc -o app
	objcopy --redefine-sym other=other@V1 app
	perf record -q -N -e cpu-clock:u -c 5000000 --call-graph dwarf,512 ./app
	starve "$QUESTIONS $OF_SOURCES $EXPORTS lcov $BY_NAME" perf.data:jobs=1
}

# bats test_tags=quick
@test "bundles, a compressed recording, a folder of binaries and branch records" {
	cd "$BATS_FILE_TMPDIR"
	mkdir folder
	tar -C folder -xf bundle.tar.zst
	starve 'open profile:sort=srcline' bundle.tar.zst:jobs=1 trace.data.gz:binary=symfs:jobs=1
	starve 'open profile' folder:jobs=1
	starve diff "$ROOT/testdata/table/new.tar.zst:jobs=1"
	starve 'open call_tree samples llvm branches memory contention' \
		samples.data:symfs=symfs:jobs=1
}

# bats test_tags=quick
@test "one call" {
	cd "$BATS_FILE_TMPDIR"
	DEPTH=4 starve "one_call:symbols=is_prime:source-dir=$ROOT/testdata/demo" trace.data:symfs=symfs:jobs=1
}

# bats test_tags=quick
@test "a warning about offcore events" {
	sampled <<-EOF
		cpuid GenuineIntel,6,85,4
		$(printf 'event offcore%d config=0x1b7 config1=0x1000%d\n' 1 1 2 2 4 4)
		sample ip=0x1000
	EOF
	starve 'open profile' perf.data:jobs=1
}

# bats test_tags=quick
@test "generated code" {
	starve_case jit 'open call_tree'
}

@test "workers" {
	cd "$BATS_FILE_TMPDIR/kernel"
	DEPTH=8 starve "$QUESTIONS $OF_SOURCES perfetto" perf.data:symfs=symfs:jobs=3:chunk-size=1
}

@test "programs with libraries, forks, threads and exceptions, and LBR call stacks" {
	starve_case kernel-fork-exec 'open call_tree slices samples:itrace=i5000ige'
	starve_case kernel-real-threads 'call_tree index perfetto'
	starve_case unwinding call_tree
	starve_case exceptions call_tree
	starve_case lbr16 'open call_tree'
}

@test "the scenarios" {
	PYTHONPATH=$ROOT/tests/scenario python3 -B - "$ROOT"/tests/scenario/cases/*.scn <<-'EOF'
		import sys
		from pathlib import Path
		from builder.output import write_folder
		from builder.scenario import Scenario
		from builder.syntax import read_sources
		sources = [source for name in sys.argv[1:]
		           for source in read_sources(Path(name).read_text(), name)]
		for number, source in enumerate(sources):
		    write_folder(Scenario(source), Path(str(number)))
	EOF
	for folder in [0-9]*; do
		recordings+=("$folder/perf.data:symfs=$folder/symfs:jobs=1:chunk-size=1")
		[[ ! -e $folder/kallsyms ]] || recordings[-1]+=:kallsyms=$folder/kallsyms
	done
	DEPTH=7 starve "$QUESTIONS samples:itrace=i1igxwpoe folded perfetto bolt" "${recordings[@]}"
}
