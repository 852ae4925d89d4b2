#!/usr/bin/env bats
# Text files as people save them, and what is said of those that cannot be read.
# shellcheck disable=SC2154 # bats sets stderr
load common

# each_saving FILE COMMAND...: the command must print the same however FILE was saved, and no warning.
each_saving() {
	local file=$1 change
	shift
	cp "$file" clean
	"$@" >expected
	for change in 's/\n/\r\n/g' 's/^/\xef\xbb\xbf/' 's/\n/\r/g' 's/\n/\n \n\r\n/g' 's/^/\n/' "${ENDING:-s/\n$//}" \
		's/\n/ \t\n  /g' "${SPACES:-s/ /\t/g}" "${DIGITS:-s/\b[0-9a-f]+\b/\U&/g}"; do
		sed -zE "$change" clean >"$file"
		run -1 cmp -s clean "$file"
		"$@" 2>&1 | diff expected -
	done
	cp clean "$file"
}

as_utf16() {
	iconv -t UTF-16 "$1" >converted && mv converted "$1"
}

trace() {
	scenario <<-'EOF'
		code    start:: nop; syscall
		library /lib/libz.so at=0x7f0000ab0000
		code    zip:: nop; nop; syscall
		trace   psb+; tip.pge start; tip.pgd; tip.pge zip; tip.pgd
	EOF
}

kernel_samples() {
	scenario <<-'EOF'
		code   start:: nop
		kernel stored=kallsyms
		code   alpha:: .skip 0xab; beta:: nop; gamma:: ret
		trace  psb+
		at     5 sample beta; 6 sample beta; 7 sample gamma
	EOF
}

generated_samples() {
	mkdir tmp
	printf '%s\n' '7a00 1c LazyCompile:*first' '7b00 2f second' >tmp/perf-7.map
	sampled <<-'EOF'
		event cpu-clock type=1
		map //anon start=0x7000 size=0x1000
		sample ip=0x7a1b times=2
		sample ip=0x7b2e
	EOF
}

rows() {
	ptdecode report --json "$@" | jq -c '[.events[].rows[] | [.symbol, .samples // .self]]'
}

@test "an image list" {
	trace
	each_saving raw/images.txt rows --raw-pt raw/tid100.pt --images raw/images.txt
	json_is 'map(.[1])' '[3,2]' <expected
}

@test "an image list that cannot be read is refused with the line and the cause" {
	refuses() {
		run -1 ptdecode report --raw-pt raw/tid100.pt --images list
		[[ $output == "ptdecode: list: $1"*"$2"* ]]
	}
	trace
	echo '# only a comment' >list
	refuses 'names no code'
	printf '\r\napp 0 zz 0\r\n' >>list
	refuses 'line 3: ' hexadecimal
	cp raw/images.txt list
	as_utf16 list
	refuses 'line 1: ' UTF-16
}

@test "kallsyms" {
	kernel_samples
	each_saving kallsyms rows --kallsyms kallsyms
	json_is . '[["beta",2],["gamma",1]]' <expected
}

@test "what is wrong with kallsyms is told with the line" {
	kernel_samples
	sed -i '2i $ sudo cat /proc/kallsyms' kallsyms
	run -0 --separate-stderr rows --kallsyms kallsyms
	[[ $output == '[["beta",2],["gamma",1]]' ]]
	[[ $stderr == *'kallsyms: line 2: expected ADDRESS TYPE NAME; skipped 1 such line' ]]
	as_utf16 kallsyms
	run -0 rows --kallsyms kallsyms
	[[ $output == *'kallsyms: line 1: expected'*UTF-16* ]]
	: >kallsyms
	run -0 rows --kallsyms kallsyms
	[[ $output == *'kallsyms: is empty'* ]]
}

@test "a kernel file that was named and cannot be used is told of, though another serves" {
	kernel_samples
	echo text >vmlinux
	run -0 --separate-stderr rows --kallsyms kallsyms --vmlinux vmlinux
	[[ $output == *beta* && $stderr == *'vmlinux: not used'*'not an ELF file'* ]]
}

@test "a perf map" {
	generated_samples
	# Its writer may have stopped in mid-line, so a map does need its last newline.
	ENDING='s/$/\n/' each_saving tmp/perf-7.map rows --symfs .
	json_is . '[["LazyCompile:*first",2],["second",1]]' <expected
}

@test "what is wrong with a perf map is told with the line" {
	generated_samples
	printf '%s\n' '7c00,10,third' '7d' >>tmp/perf-7.map
	run -0 --separate-stderr rows --symfs .
	[[ $output == '[["LazyCompile:*first",2],["second",1]]' ]]
	[[ $stderr == *'perf-7.map: line 3: expected START SIZE NAME; skipped 2 such lines' ]]
	as_utf16 tmp/perf-7.map
	run -0 rows --symfs .
	[[ $output == *'perf-7.map: line 1: expected'*UTF-16* ]]
}

@test "a jitdump that is cut short is told of, though the rest of it serves" {
	cp -r "$BUILD/cases/jit/symfs" .
	truncate -s -10 "$(find symfs -name 'jit-*.dump')"
	run -0 ptdecode report --symfs symfs "$BUILD/cases/jit/perf.data"
	[[ $output == *'.dump: cut short or damaged at offset 0x'*first* ]]
	truncate -s 50 "$(find symfs -name 'jit-*.dump')"
	run -0 ptdecode report --symfs symfs "$BUILD/cases/jit/perf.data"
	[[ $output == *'.dump: cut short or damaged at offset 0x28'* ]]
}

@test "a list of names" {
	trace
	printf '%s\n' 'no such name' zip >names
	DIGITS='s/zip/&\n&/' each_saving names rows --quiet --symfs symfs --symbols file://names
	json_is . '[["zip",3]]' <expected
	as_utf16 names
	run -2 ptdecode report --symbols file://names
	[[ $output == *'names: line 1: '*UTF-16* ]]
}

@test "a saved report" {
	trace
	ptdecode report --json --symfs symfs | jq . >report.json
	SPACES='s/  /\t/g' DIGITS='s/"total": 5/&.0e0/' each_saving report.json ptdecode merge report.json
	grep -q '5 instructions' expected
	as_utf16 report.json
	ptdecode merge report.json | diff expected -
	sed 's/"instructions"/"Instructions"/' clean >report.json
	run -1 ptdecode merge report.json
	[[ $output == *'event 1: its unit is "Instructions"'* ]]
}
