#!/usr/bin/env bats
# Names and source lines beside those of perf, objdump and addr2line.

# bats file_tags=slow
load ../cli/common

SOURCE=$ROOT/tests/image/program.cc

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	g++ -O2 -g -fPIE -c "$SOURCE" -o program.o
	g++ program.o -o bfd
	# The same code for addr2line, which in binutils 2.40 mistakes file 1 of DWARF 5.
	g++ -O2 -gdwarf-4 "$SOURCE" -o dwarf4
}

# Asks about each hexadecimal number on standard input. usage: ask QUESTION FILE [SYMFS]
ask() {
	sed "s|\$| $2|" | "$BUILD/tests/image/symbolize" "$1" "${@:3}"
}

link() {
	g++ "$BATS_FILE_TMPDIR/program.o" "$@"
}

same_as_perf() {
	"$ROOT/tests/image/sample_everywhere.py" "$1" "$2" >perf.data
	perf --buildid-dir "$PWD/cache" script -F ip,sym,symoff >perf.txt
	grep -qv unknown perf.txt
	awk '{ print substr($1, 5) }' perf.txt | ask perf-symbol-at-offset "$1" >ours.txt
	sed -E 's/^ *[0-9a-f]+ //' perf.txt | diff - ours.txt
}

stubs_as_objdump() {
	objdump -d "$1" | sed -nE 's/^([0-9a-f]+) <([^*].*@plt)>:$/\1 \2+0x0/p' >stubs.txt
	grep -q ' puts@plt' stubs.txt
	cut -d' ' -f1 stubs.txt | ask function-at-address "$1" >ours.txt
	cut -d' ' -f2 stubs.txt | sed 's/@/ @/' | c++filt -pi | sed 's/ @/@/' | diff - ours.txt
}

instructions_of() {
	objdump -d -j .text "$1" | sed -nE '/\t(nop|cs nop|data16|xchg|int3)/d; s/^ +([0-9a-f]+):\t.*\t.*/\1/p'
}

# The lines that addr2line finds in the first file are those that we find through the second.
lines_as_addr2line() {
	instructions_of "$1" >addresses.txt
	addr2line -ie "$1" <addresses.txt | sed -E 's/ \(discriminator.*//; /:[0?]$/d' >theirs.txt
	grep -q 'program.cc:14$' theirs.txt
	ask source-at-address "${@:2}" <addresses.txt | grep -E ':[1-9][0-9]*$' | diff theirs.txt -
}

name_of_main() {
	nm "$BATS_FILE_TMPDIR/bfd" | awk '$3 == "main" { print $1 }' | ask function-at-address "$@"
}

@test "every byte of a program has the name that perf gives it" {
	link -Wl,-S -o pie
	link -Wl,-S -no-pie -fuse-ld=lld -s -rdynamic -o stripped
	link -Wl,-S -static -o static
	same_as_perf "$PWD/pie" 1
	same_as_perf "$PWD/stripped" 7
	same_as_perf "$PWD/static" 16
}

@test "the C and C++ libraries have the names that perf gives them" {
	same_as_perf "$(realpath "$(gcc -print-file-name=libc.so.6)")" 32
	same_as_perf "$(realpath "$(gcc -print-file-name=libstdc++.so)")" 32
}

@test "PLT stubs of every layout have the names that objdump gives them" {
	for flags in -pie -no-pie -Wl,-z,now -Wl,-z,ibtplt -fuse-ld=lld; do
		link "$flags" -o program
		stubs_as_objdump program
	done
}

@test "a stub that goes through an IFUNC is named after it" {
	link -static -o program
	objdump -d -j .plt program | sed -nE 's/^ +([0-9a-f]+):.*\tjmp +\*.*/\1/p' |
		ask function-at-address program >stubs.txt
	grep -Fx 'strlen@plt+0x0' stubs.txt
	run -1 grep -v '@plt+0x0$' stubs.txt
}

@test "lines and inlined calls are those of addr2line" {
	lines_as_addr2line "$BATS_FILE_TMPDIR/dwarf4" "$BATS_FILE_TMPDIR/bfd"
	clang++ -O2 -gdwarf-4 "$SOURCE" -o clang
	lines_as_addr2line clang clang
}

@test "split DWARF is found beside a program that has moved" {
	mkdir build
	(cd build && g++ -O2 -g -gsplit-dwarf "$SOURCE" -o program)
	mv build moved
	lines_as_addr2line "$BATS_FILE_TMPDIR/dwarf4" moved/program
}

@test "split DWARF of both versions and compilers gives the inlined calls, from under a symfs" {
	for compiler in g++ clang++; do
		"$compiler" -O2 -gdwarf-4 -ffunction-sections "$SOURCE" -o whole
		for version in 4 5; do
			mkdir objects
			"$compiler" -O2 -gdwarf-"$version" -gsplit-dwarf -ffunction-sections -c "$SOURCE" \
				-o "$PWD/objects/program.o"
			rm -rf root
			mkdir -p "root$PWD"
			"$compiler" objects/program.o -o root/program
			mv objects "root$PWD"
			lines_as_addr2line whole /program root
		done
	done
}

@test "a debug file is found by its link, and by its build-id after dwz and compression" {
	objcopy --only-keep-debug "$BATS_FILE_TMPDIR/bfd" program.debug
	objcopy -S --add-gnu-debuglink=program.debug "$BATS_FILE_TMPDIR/bfd" program
	[[ $(name_of_main program) == main+0x0 ]]

	id=$(readelf -n program | awk '/Build ID/ { print $3 }')
	mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}"
	cp program.debug twin.debug
	dwz -m root/usr/lib/debug/shared.debug -M /usr/lib/debug/shared.debug program.debug twin.debug
	objcopy --compress-debug-sections program.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	cp program root
	lines_as_addr2line "$BATS_FILE_TMPDIR/dwarf4" /program root
	ask source-at-address "$BATS_FILE_TMPDIR/bfd" <addresses.txt >whole.txt
	ask source-at-address /program root <addresses.txt | diff whole.txt -
}

@test "a debug file of another build is not used" {
	link -no-pie -o program.debug
	objcopy -S --add-gnu-debuglink=program.debug "$BATS_FILE_TMPDIR/bfd" program
	[[ $(name_of_main program) == 0x*+0x0 ]]
}

@test "a dwz file of another build is not used" {
	cp "$BATS_FILE_TMPDIR/bfd" program
	cp program twin
	dwz -m shared -M "$PWD/shared" program twin
	nm program | awk '$3 == "main" { print $1 }' >main.txt
	[[ $(ask source-at-address program <main.txt) == $'main\n'*program.cc:21 ]]
	cp "$BATS_FILE_TMPDIR/dwarf4" shared
	# The lines are the program's own; only the names were in that file.
	[[ $(ask source-at-address program <main.txt) == $'??\n'*program.cc:21 ]]
}

@test "MiniDebugInfo names what strip removed" {
	objcopy --only-keep-debug "$BATS_FILE_TMPDIR/bfd" mini
	strip --strip-debug mini
	xz mini
	objcopy -S --add-section .gnu_debugdata=mini.xz "$BATS_FILE_TMPDIR/bfd" program
	[[ $(name_of_main program) == main+0x0 ]]
}
