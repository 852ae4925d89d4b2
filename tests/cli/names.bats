#!/usr/bin/env bats
# A name from a recording or a binary can neither command a terminal nor break a format.
# bats file_tags=slow
load common

# Every name holds the word Name, and every Name becomes four bytes that would do harm.
spoil() {
	LC_ALL=C sed -i "s/Name/$1/g" perf.data samples.data symfs/bin/* tmp/perf-7.map
	for file in symfs/bin/*; do
		mv "$file" "${file/Name/$(printf %b "$1")}"
	done
}

record() {
	rm -rf symfs
	mkdir -p tmp
	echo '7000 10 jitName' >tmp/perf-7.map
	sampled <<-'EOF'
		cpuid cpuName
		pmu pmuName 9
		event eventName precise=2 config=0x1cd fields=addr,weight,data_src,branches
		map /libName start=0x1000 size=0x1000
		map //anon start=0x7000 size=0x1000
		comm taskName
		sample ip=0x7004 addr=0x1008 weight=9 data_src=0x68100142 branches=0x1004:0x7000:2
		sample ip=0x1004 addr=0x7008 weight=9 data_src=0x68100142 branches=0x7004:0x1000:2
	EOF
	mv perf.data samples.data
	scenario <<-'EOF'
		program /bin/appName
		code    outerName:: call innerName; syscall; innerName:: nop; ret
		task    taskName
		trace   psb+ tsc=1000; tip.pge outerName; tnt T; tsc 2000; tip.pgd
	EOF
}

# each_output FILE FORM, where FORM is --json or empty. Some commands will have no result.
each_output() {
	local file=$1 form=$2 command
	for command in info dump; do ptdecode "$command" "$file" ${form:+"$form"}; done
	for command in 'report --sort comm,dso,symbol,srcline' 'report --tree' 'report --children' \
		'report -b' script 'script --itrace=i1ibe' annotate latency mem check "diff $file --allow-gaps"; do
		# shellcheck disable=SC2086 # it is several words
		env ptdecode $command "$file" ${form:+"$form"} --symfs symfs --symfs . || (($? == 1 || $? == 3))
	done
}

each_text() {
	local format
	each_output "$1" ''
	ptdecode script "$1" --symfs symfs --header --show-{mmap,task}-events -F +callindent,+brstacksym
	env ptdecode diff "$1" "$1" --symfs symfs --allow-gaps --markdown || (($? == 1))
	{ env ptdecode report "$1" --symfs symfs --json --sort comm,dso,symbol || (($? == 1)); } >saved.json
	env ptdecode merge saved.json || (($? == 1))
	for format in folded callgrind flamegraph chrome bolt; do
		env ptdecode export "$1" --symfs symfs --format "$format" || (($? == 1))
	done
}

assert_harmless() {
	python3 -c 'import sys, unicodedata
text = sys.stdin.buffer.read().decode()
sys.exit([line for line in text.split("\n") if any(
    unicodedata.category(c) == "Cc" and c != "\t" or c == "\u202e" for c in line)] or 0)'
}

@test "no text has a control character, a byte that is not UTF-8 or a change of direction" {
	for harm in '\x1b[2J' '\x07\r\x7f\xff' '\xc2\x9b2J' '\xe2\x80\xaeX'; do
		record
		spoil "$harm"
		for file in perf.data samples.data; do each_text "$file"; done >output 2>&1
		assert_harmless <output
		for name in app outer inner task event lib jit cpu; do grep -q "$name\\\\x" output; done
	done
}

@test "a newline in a name forges no line" {
	record
	LC_ALL=C sed -i 's/Name/\nfa!/g' perf.data samples.data
	for file in perf.data samples.data; do each_text "$file"; done >output 2>&1
	grep -q 'task\\x0afa!' output
	run -1 grep '^fa!' output
}

@test "JSON stays valid, and gives the name back" {
	record
	spoil '"\\\x1b\xff'
	ptdecode export --symfs symfs --format chrome | jq -e 'any(.. | strings; startswith("inner"))'
	for file in perf.data samples.data; do each_output "$file" --json; done >output
	assert_harmless <output
	jq -es '[.. | strings | select(startswith("inner") or startswith("task"))] |
		length > 9 and all(test("^(inner|task)\"\\\\\u001b.$"))' output
}

@test "CSV keeps its columns, and a spreadsheet finds no formula" {
	record
	spoil '";=,'
	ptdecode report --csv --sort comm,dso,symbol --symfs symfs >output
	python3 -c 'import csv, sys
print(*(row["symbol"] + "|" + row["self"] for row in csv.DictReader(sys.stdin)))' <output |
		diff - <(echo "outer\";'=,|2 inner\";'=,|2")
}
