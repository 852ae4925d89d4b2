#!/usr/bin/env bats
# Bundles: making them, opening them, and refusing them.
# shellcheck disable=SC2154
# bats file_tags=slow
load common

DEMO=$ROOT/testdata/demo

# What each command says of a recording, less its name. usage: results FILE [OPTIONS]
results() {
	ptdecode report -q --json --sort dso,symbol,srcline "$@" | jq -c 'del(.file)'
	ptdecode script -q "$@"
	ptdecode info -q --json "$1" | jq -c 'del(.file, .wrapper)'
	ptdecode dump -q "$1"
}

# Packs perf.data with these options, deletes all else, and expects the same results.
survives_packing() {
	local bundle=$BATS_FILE_TMPDIR/$BATS_TEST_NUMBER.tar.zst before

	before=$(results perf.data "$@")
	ptdecode pack "$@" -o "$bundle"
	find . -mindepth 1 -delete
	mv "$bundle" bundle
	diff <(echo "$before") <(results bundle)
	ptdecode pack bundle -o again
	diff <(echo "$before") <(results again)
}

app() {
	scenario <<-EOF
		program /bin/app $*
		code    main:: nop; syscall
		task    app app tid=100
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; tip.pgd
	EOF
}

kernel() {
	scenario <<-EOF
		program /bin/app
		code    main:: syscall
		kernel  slide=0x200000 stored=$1
		code    entry:: nop; nop; hlt
		task    app app tid=100
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; tip entry; fup entry+2; tip.pgd
	EOF
}

symbols() {
	ptdecode report -q --json "$@" | jq -r '[.events[].rows[].symbol] | sort | join(" ")'
}

unpack_demo() {
	mkdir files
	tar -xf "$DEMO/bundle-1.tar.zst" -C files
}

# usage: refused FILE WORDS
refused() {
	for command in report info; do
		run --separate-stderr -1 ptdecode "$command" "$1"
		[[ $output == '' && ${#stderr_lines[@]} == 1 && $stderr == "ptdecode: $1: "*"$2"* ]]
	done
}

# That file is never made again: it stands for the bundles that people have kept.
@test "a bundle of version 1 opens" {
	unpack_demo
	diff <(results files/perf.data --binary files/files) <(results "$DEMO/bundle-1.tar.zst")
	[[ $(symbols - <"$DEMO/bundle-1.tar.zst") == *_start* ]]
}

@test "tar extracts the very files, and packing again gives the same bytes" {
	run --separate-stderr -0 ptdecode pack --symfs "$DEMO/symfs" "$DEMO/perf.data" -o bundle
	[[ $stderr == 'ptdecode: packed the recording and 1 file into '*'; 0 not found' ]]
	run -0 tar -xf bundle
	[[ $output == '' ]]
	cmp perf.data "$DEMO/perf.data"
	cmp "$(awk '$3 == "/demo" { print $5 }' MANIFEST)" "$DEMO/symfs/demo"
	gzip <perf.data | ptdecode pack -j3 --symfs "$DEMO/symfs" - | cmp - bundle
}

@test "long and odd names survive" {
	app
	name="a b%$(printf 'n%.0s' {1..200})"
	mv symfs/bin/app "$name"
	survives_packing --binary "$name"
	[[ $(symbols bundle) == main ]]
	tar -tf bundle | grep -E '^files/1/a_b_n{200}$'
	for format in gnu posix; do
		mkdir "$format"
		tar -xf bundle -C "$format"
		tar --format "$format" -caf "$format.tar.zst" -C "$format" .
		[[ $(symbols "$format.tar.zst") == main ]]
	done
}

@test "a kernel survives as a kcore_dir" {
	kernel kcore
	survives_packing --symfs symfs
	[[ $(symbols bundle) == 'entry main' ]]
	tar -xf bundle
	[[ $(symbols perf.data --binary files) == 'entry main' ]]
}

@test "a kernel survives as a vmlinux and a kallsyms" {
	kernel vmlinux,kallsyms
	survives_packing --symfs symfs --kallsyms "$(find . -name kallsyms)"
	[[ $(symbols bundle) == 'entry main' ]]
}

@test "a real recording with a file for each thread survives, with its perf map" {
	cat >jit.c <<-'EOF'
		#include <stdio.h>
		#include <string.h>
		#include <sys/mman.h>
		#include <unistd.h>
		int main(void)
		{
			char *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			memcpy(code, "\xb9\0\0\0\x08\xff\xc9\x75\xfc\xc3", 10); /* counts down */
			((void (*)(void))code)();
			printf("%d %lx a generated\n", getpid(), (long)code);
		}
	EOF
	[[ $(uname -m) == x86_64 ]] || skip 'the generated code is for x86-64'
	gcc -static jit.c -o jit
	perf record -q -N --buildid-mmap --threads -e cpu-clock:u -- ./jit >made
	read -r pid line <made
	echo "$line" >"perf-$pid.map"
	survives_packing --binary "perf-$pid.map"
	[[ $(symbols bundle) == *generated* ]]
	tar -tf bundle | grep -Fx perf.data/data.0
}

@test "a jitdump and a vdso survive" {
	python3 - >jit-7.dump <<-'EOF'
		import struct, sys
		load = struct.pack("<IIQQQQ", 100, 100, 0x500000, 0x500000, 1, 0) + b"compiled\0\xc3"
		sys.stdout.buffer.write(struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, 100, 0, 0)
		    + struct.pack("<IIQ", 0, 16 + len(load), 0) + load)
	EOF
	sampled <<-EOF
		event cycles
		map $PWD/jit-7.dump start=0x600000 size=0x1000
		map //anon start=0x700000 size=0x1000
		sample ip=0x500000
	EOF
	run --separate-stderr -0 ptdecode pack -o bundle
	[[ $stderr == *'; 0 not found' ]]
	survives_packing
	[[ $(symbols bundle) == compiled ]]

	scenario <<-EOF
		program /bin/app
		code    main:: jmp *%rax
		vdso    stored=cache
		code    clock:: syscall
		task    app app vdso tid=100
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; tip clock; tip.pgd
	EOF
	survives_packing --symfs symfs
	[[ $(symbols bundle) == 'clock main' ]]
}

@test "debug, dwz and dwo files survive" {
	source=$ROOT/tests/image/program.cc
	g++ -O2 -g "$source" -o whole
	objcopy --only-keep-debug whole one.debug
	cp one.debug two.debug
	dwz -m shared.debug -M shared.debug one.debug two.debug
	objcopy --compress-debug-sections one.debug
	objcopy -S --add-gnu-debuglink=one.debug whole linked
	g++ -O2 -g -gsplit-dwarf "$source" -o split
	for program in linked split; do
		mkdir "in-$program"
		mv "$program"* "in-$program"
		[[ $program == split ]] || mv ./*.debug in-linked
	done
	for program in linked split; do
		cd "$BATS_TEST_TMPDIR/in-$program"
		"$ROOT/tests/image/sample_everywhere.py" "$PWD/$program" 5 >perf.data
		ptdecode script -q -F ip,sym,srcline --inline >../before
		survives_packing
		ptdecode script -q -F ip,sym,srcline --inline bundle | diff ../before -
		tar -xOf bundle MANIFEST | awk '$4 ~ /^(un)?verifi/ { print $1 }' | sort | xargs >>../roles
	done
	diff ../roles <(printf '%s\n' 'binary debug dwz' 'binary dwo')
	grep -q 'program.cc:14' ../before
}

@test "what is missing is named, stays missing on this machine, and can be given later" {
	app stored=cache
	cache=$(dirname "$(find "$PWD" -name .build-id)")
	mv "$cache" elsewhere
	run --separate-stderr -0 ptdecode pack -o bundle
	[[ $stderr == *'/bin/app (build-id '*'--symfs'*'not found' ]]
	mv elsewhere "$HOME/.debug"
	[[ $(symbols perf.data) == main ]]
	run --separate-stderr -1 ptdecode report bundle
	[[ $stderr == *'no code for /bin/app'* ]]
	[[ $(symbols bundle --buildid-dir .debug) == main ]]
}

@test "a file at the recorded path is not used for a bundle" {
	cp "$DEMO/symfs/demo" .
	"$ROOT/tests/image/sample_everywhere.py" "$PWD/demo" 64 >perf.data
	mv demo away
	ptdecode pack -o bundle
	mv away demo
	[[ $(symbols perf.data) == *[a-z]* ]]
	[[ $(ptdecode report -q --json bundle | jq -r '.quality.missing_binaries[].dso') == "$PWD/demo" ]]
}

@test "a rebuilt binary is not packed, and the bundle still says so" {
	app stored=stale
	ptdecode pack --symfs symfs -o bundle
	run --separate-stderr -1 ptdecode report bundle
	[[ $stderr == *'symfs/bin/app is a different build'* ]]
}

@test "a bundle with a link, a device, a duplicate or a path that leads out is refused" {
	unpack_demo
	touch files/extra
	with() { tar -P -caf bad.tar.zst -C files MANIFEST perf.data files "$@"; }
	with --transform 's,^extra,../extra,' extra
	refused bad.tar.zst '../extra is not a plain relative path'
	with "$PWD/files/extra"
	refused bad.tar.zst 'extra is not a plain relative path'
	with --transform 's,^extra,./perf.data,' extra
	refused bad.tar.zst 'holds perf.data twice'
	ln -s extra files/soft
	ln files/extra files/hard
	mkfifo files/fifo
	for special in soft hard fifo; do
		with extra "$special"
		refused bad.tar.zst "$special is a link or a special file"
	done
}

@test "a manifest cannot name a file outside its bundle" {
	unpack_demo
	sed -i "s, files/1/demo , $DEMO/symfs/demo ," files/MANIFEST
	tar -caf bad.tar.zst -C files .
	run --separate-stderr -1 ptdecode report bad.tar.zst
	[[ $stderr == *'line 2 of its manifest: lists '*'/demo, which is not there' ]]
}

@test "a later version is refused, and later additions to this one are skipped" {
	unpack_demo
	sed -i '2s/$/ more/; $a source of a later release' files/MANIFEST
	tar -caf more.tar.zst -C files .
	diff <(results "$DEMO/bundle-1.tar.zst") <(results more.tar.zst)
	sed -i '1s/1/2/' files/MANIFEST
	tar -caf later.tar.zst -C files .
	refused later.tar.zst 'is a bundle of version 2'
	tar -caf other.tar.zst -C files files
	refused other.tar.zst 'with no recording in it'
}

@test "a damaged bundle gets one error" {
	size=$(stat -c %s "$DEMO/bundle-1.tar.zst")
	for at in 100 $((size / 2)) $((size - 1)); do
		head -c "$at" "$DEMO/bundle-1.tar.zst" >short
		refused short 'damaged or cut short'
		{ cat short && printf '\x55' && tail -c +$((at + 2)) "$DEMO/bundle-1.tar.zst"; } >flipped
		refused flipped ''
	done
	head -c 3000 <(zstd -dc "$DEMO/bundle-1.tar.zst") | zstd >inner
	refused inner 'cut short'
}

@test "growth is bounded, yet what pack writes always opens" {
	app
	truncate -s 64M symfs/bin/app
	ptdecode pack --symfs symfs -o bundle
	[[ $(symbols bundle) == main ]]
	tar -tf bundle
	zstd -dc bundle | zstd >tight
	refused tight 'grows more than 4096 times'
}

@test "a bundle is not written to a terminal" {
	run -2 python3 "$ROOT/tests/cli/on-terminal.py" ptdecode pack "$DEMO/perf.data"
	[[ $output == *'name a file with -o'* ]]
}
