#!/usr/bin/env bats
# The whole loop: trace, export, optimise, run. The counts are those that the source states.
load ../cli/common
load ../cli/counted

# Called by another name, as in /usr/bin, perf2bolt acts as llvm-bolt.
PATH=/usr/lib/llvm-19/bin:$PATH

# check_sample_profile FILE: in LLVM's text format, where lines count from the function's.
check_sample_profile() {
	local start
	start=$(line_of 'work(void)')
	grep -x " $(($(line_of 'rarely(i)') - start)): 300 rarely:300" "$1"
	grep -x " $(($(line_of 'sum +=') - start)): 3000 twice:2000 negate:1000" "$1"
	grep -E '^twice:[0-9]+:2000$' "$1"
}

clang_loop() {
	local flags=(-O2 -fdebug-info-for-profiling "$@")

	trace_counted clang "${flags[@]}"
	ptdecode export -o counted.llvm
	llvm-profgen-14 --unsymbolized-profile=counted.llvm --binary=counted --format=text \
		--output=counted.prof
	check_sample_profile counted.prof
	grep -E '^main:[0-9]+:1$' counted.prof
	clang "${flags[@]}" -g -fprofile-sample-use=counted.prof -o optimised "$COUNTED"
	./optimised | cmp - printed
	# The compiler has learnt where the indirect call goes.
	clang "${flags[@]}" -g -fprofile-sample-use=counted.prof -S -emit-llvm -o - "$COUNTED" \
		>optimised.ll
	grep -E 'icmp eq .*@twice' optimised.ll
}

bolt_loop() {
	trace_counted gcc -O2 -fno-reorder-blocks-and-partition -Wl,--emit-relocs "$@"
	ptdecode export -o counted.bolt
	perf2bolt counted -pa -p counted.bolt -o counted.fdata >log
	grep -F 'Out of range traces involving unknown regions: 0 ' log
	grep -E '^1 work [0-9a-f]+ 1 twice 0 0 2000$' counted.fdata
	grep -E '^0 \[unknown\] 0 1 main 0 0 1$' counted.fdata
	llvm-bolt counted -data counted.fdata -o optimised -reorder-blocks=ext-tsp \
		-reorder-functions=hfsort -split-functions -print-cfg -print-only=work >log
	# BOLT's own graph has the counts of the source, the fall-throughs too.
	grep -E 'callq\s+rarely # Count: 300' log
	grep -E 'Successors:.*count: 2700\)' log | grep -F 'count: 300)'
	./optimised | cmp - printed
}

autofdo_reads() {
	trace_counted clang -O2 -gdwarf-4 "$@"
	ptdecode export -o counted.autofdo
	create_llvm_prof --profiler=text --profile=counted.autofdo --binary=counted --format=text \
		--out=counted.prof
	check_sample_profile counted.prof
}

is_two_to_one() {
	awk '{ ratio = $1 / $2 } END { exit !(NR == 1 && 1.9 < ratio && ratio < 2.1) }'
}

@test "clang optimises a PIE" {
	clang_loop -fPIE -pie
}

@test "clang optimises a program at a fixed address" {
	clang_loop -fno-PIE -no-pie
}

@test "clang optimises a program whose code does not begin on a page" {
	clang_loop -fuse-ld=lld -Wno-unused-command-line-argument
}

@test "BOLT optimises a PIE" {
	bolt_loop -fPIE -pie
}

@test "BOLT optimises a program at a fixed address" {
	bolt_loop -fno-PIE -no-pie
}

@test "AutoFDO reads the profile of a PIE" {
	autofdo_reads -fPIE -pie
}

@test "AutoFDO reads the profile of a program at a fixed address" {
	autofdo_reads -fno-PIE -no-pie
}

@test "clang's and BOLT's converters find the proportions of the source in an LBR" {
	trace_counted gcc -O2 -fno-reorder-blocks-and-partition -Wl,--emit-relocs
	sample_counted i97il32
	ptdecode export -o counted.llvm sampled.data
	llvm-profgen-14 --unsymbolized-profile=counted.llvm --binary=counted --format=text \
		--output=counted.prof
	sed -nE 's/.* twice:([0-9]+) negate:([0-9]+)$/\1 \2/p' counted.prof | is_two_to_one
	ptdecode export -o counted.bolt sampled.data
	perf2bolt counted -pa -p counted.bolt -o counted.fdata >log
	grep -F 'Out of range traces involving unknown regions: 0 ' log
	sed -nE 's/^1 work [0-9a-f]+ 1 (twice|negate) 0 0 //p' counted.fdata | sort -rn | xargs |
		is_two_to_one
}
