#!/usr/bin/env bats
# The scenarios are themselves checked: by perf and libipt, wherever they say that these agree.
# bats file_tags=slow
load ../cli/common

SCENARIO=$ROOT/tests/scenario
IPTLIST=$BUILD/tests/ptgen/iptlist
LOOP='code  start:: mov (%rdi), %ecx;  top: dec %ecx;  back: jnz top;  done: syscall
trace psb+ tsc=1; tip.pge start; tnt TTN; tip.pgd'

@test "perf and libipt find what the scenarios expect" {
	"$SCENARIO/run" --perf --libipt "$IPTLIST" "$SCENARIO"/cases/*.scn
}

@test "perf and libipt find what ran in the random scenarios" {
	"$SCENARIO/run" --perf --libipt "$IPTLIST" --random 1 16
}

@test "the runner fails on a wrong instruction, task, branch, time, gap or line" {
	for wrong in 'expect start (top back)*2 done' 'expect idle: start (top back)*3 done' \
		'expect start (top back)*3 done !overflow' \
		'expect off -> start; back -> top; back -> top call; done -> off' \
		'expect off -> start @5; back -> top; back -> top; done -> off' \
		$'run script --itrace=i8i -F ip\nprints {back}'; do
		printf '%s\n' "$LOOP" 'agree perf' "$wrong" >wrong.scn
		run -1 "$SCENARIO/run" --perf wrong.scn
		[[ $output == *expected*found*"0 of 1 scenarios passed" ]]
	done
}

@test "generate reads standard input and writes the packets that were stated" {
	"$SCENARIO/generate" - out <<<"$LOOP"
	[[ $(od -An -tx1 -j24 out/raw/tid100.pt) == " 99 01 02 23 71 00 00 40 00 00 00 1c 01" ]]
	grep -qx 'back 400004' out/labels.txt
	[[ -s out/perf.data && -s out/symfs/bin/app ]]
}

@test "generate names the line and the mistake" {
	run -1 "$SCENARIO/generate" - out <<<"$LOOP; tip nowhere"
	[[ $output == "generate: -:2: unknown label 'nowhere'" ]]
	run -1 "$SCENARIO/generate" - out <<<"$LOOP; tip 0x500000 form=1"
	[[ $output == *"form 1 cannot give 0x500000 after 0x400000" ]]
	run -1 "$SCENARIO/generate" - out <<<"code frobnicate"
	[[ $output == *"'frobnicate': Error: no such instruction"* ]]
}
