#!/usr/bin/env bats
# Debug information that is compressed, or kept in other files.
# bats file_tags=slow,no-sanitizer
load common
load debug-info

@test "zstd sections are read in a program, its debug file and its dwz file, and in a bundle" {
	expect_from g++ -g
	objcopy --only-keep-debug app app.debug
	compress zstd app
	readelf -t app | grep ZSTD
	has_all_sources

	cp app.debug twin.debug
	dwz -m shared.debug -M shared.debug app.debug twin.debug
	compress zstd app.debug shared.debug
	objcopy --strip-debug --add-gnu-debuglink=app.debug app
	has_all_sources

	ptdecode pack -o bundle
	mkdir away
	mv app ./*.debug away
	has_all_sources bundle
	tar -xOf bundle --wildcards '*/app.debug' | cmp - away/app.debug
}

@test "a damaged zstd section is named, and -g is not asked for" {
	expect_from g++ -g
	compress zstd app
	cp app good
	offset=$(objdump -h app | awk '$2 == ".debug_info" { print $6 }')
	printf XXXX | dd of=app bs=1 seek=$((0x$offset + 24)) conv=notrunc
	sample_app
	for command in '0 report --sort srcline' '1 export -f lcov'; do
		# shellcheck disable=SC2086
		run "-${command%% *}" ptdecode ${command#* }
		[[ $output == *"debug sections of $PWD/app are damaged"* && $output != *'with -g'* ]]
	done
	cp good app
	has_all_sources
}

@test "sections that share one zstd frame share the limit on growth" {
	expect_from g++ -g
	head -c 40M /dev/zero >zeros
	objcopy --add-section .debug_zeros=zeros app
	compress zstd app
	has_all_sources
	# The section headers end the file. A thousand copies of that one follow them.
	python3 - "$(readelf -SW app | sed -En 's/.*\[ *([0-9]+)\] \.debug_zeros.*/\1/p')" <<-'EOF'
		import struct, sys
		elf = bytearray(open("app", "rb").read())
		table, count = struct.unpack_from("<Q12xH", elf, 40)
		struct.pack_into("<H", elf, 60, count + 1000)
		open("app", "wb").write(elf + elf[table + 64 * int(sys.argv[1]):][:64] * 1000)
	EOF
	ulimit -v $((4 << 20))
	run -0 ptdecode report -j1 --sort srcline
	[[ $output == *"debug sections of $PWD/app are damaged"* ]]
}

@test "stacks are unwound by a .debug_frame that is compressed with zstd" {
	cat >app.c <<-'EOF'
		#include <time.h>
		__attribute__((noinline)) void inner(void) { for (volatile int i = 0; i < 999999; i++); }
		__attribute__((noinline)) void outer(void) { while (clock() < 200000) inner(); }
		#define PAD(n) int pad##n(void) { return clock() + 1; }
		PAD(1) PAD(2) PAD(3) PAD(4) PAD(5) PAD(6) PAD(7) PAD(8) PAD(9) /* or it would not shrink */
		int main(void) { outer(); }
	EOF
	gcc -O1 -g -fno-asynchronous-unwind-tables app.c -o app
	compress zstd app
	readelf -t app | grep -A4 -F .debug_frame | grep ZSTD
	perf record -q -e cpu-clock:u -F 500 --call-graph dwarf ./app
	ptdecode export -f folded | grep 'inner [0-9]*$' >stacks
	run -1 grep -v ';main;outer;inner ' stacks
}

@test "split DWARF is read however it is compressed" {
	expect_from g++ -g
	for method in zstd zlib-gnu; do
		build_units g++ -g -gsplit-dwarf
		compress "$method" app ./*.dwo
		has_all_sources
	done
}

@test "split DWARF is read with type units, and with inlined calls in the skeleton" {
	expect_from g++ -gdwarf-5
	build_units g++ -gdwarf-5 -gsplit-dwarf -fdebug-types-section
	has_all_sources
	expect_from clang++ -gdwarf-4
	build_units clang++ -gdwarf-4 -gsplit-dwarf -fsplit-dwarf-inlining
	has_all_sources
}

@test "-gsplit-dwarf=single is read from the objects, and they are packed" {
	for version in 4 5; do
		expect_from clang++ -gdwarf-"$version"
		build_units clang++ -gdwarf-"$version" -gsplit-dwarf=single
		has_all_sources
	done
	ptdecode pack -o bundle
	mkdir away
	mv ./*.o away
	has_all_sources bundle
	sources
	grep 'no first.o, so inlined functions may be missing; pass it.* with --binary' warnings
	has_all_sources --binary away/first.o --binary away/second.o
	has_all_sources --binary away
}

@test "a .dwo file of another build, or a damaged one, is called so" {
	expect_from g++ -g
	build_units g++ -g -gsplit-dwarf
	mkdir away
	mv second.dwo away
	cp first.dwo second.dwo
	sources
	grep 'no second.dwo (.*/second.dwo is of another build)' warnings
	head -c 1000 away/second.dwo >second.dwo
	sources
	grep 'no second.dwo (.*/second.dwo is damaged)' warnings
	has_all_sources --binary away/second.dwo
}

@test "a .dwp package is packed, and is read or else said to need a newer elfutils" {
	expect_from g++ -gdwarf-4
	build_units g++ -gdwarf-4 -gsplit-dwarf
	dwp -e app
	mkdir away
	mv ./*.dwo away
	sample_app
	run -0 ptdecode pack -o bundle
	[[ $output == *'; 0 not found' ]]
	tar -xOf bundle --wildcards '*/app.dwp' | cmp - app.dwp
	if pkg-config --atleast-version=0.191 libdw; then
		has_all_sources bundle
	else
		sources
		[[ $(grep inlined warnings) == *"cannot read $PWD/app.dwp"*'pass the .dwo files'*0.191* ]]
	fi
	has_all_sources --binary away
	has_all_sources --binary away bundle
}

@test "what lies beside a program is found although perf's cache has a copy of the program" {
	mkdir built
	cat >built/app.c <<-'EOF'
		#include <time.h>
		static inline void spin(void) { for (volatile int i = 0; i < 999999; i++); }
		int main(void) { while (clock() < 100000) spin(); }
	EOF
	(cd built && gcc -O2 -g -gsplit-dwarf app.c -o app)
	mv built/* .
	objcopy --only-keep-debug app app.debug
	objcopy --strip-debug --add-gnu-debuglink=app.debug app
	perf record -q -e cpu-clock:u ./app
	ls .debug"$PWD"/app/*/elf
	ptdecode report --inline --sort symbol,srcline | grep 'spin (inlined).*app.c'
}

@test "what dwz -5 has shared gives lines, and no wrong function" {
	expect_from g++ -g
	cp app twin
	dwz -5 -m shared app twin
	sources | grep 'walk.*inlines.c'
	grep 'leave out the -5' warnings
}
