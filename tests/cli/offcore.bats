#!/usr/bin/env bats
# Offcore masks and the other uses of config1, in words.
load common

# on MODEL LINE...: a recording from that Intel processor
on() {
	printf '%s\n' "cpuid GenuineIntel,6,$(($1)),0" "${@:2}" sample | sampled
}

# words MODEL CONFIG CONFIG1 [LINE]: what report says of such an event
words() {
	on "$1" "event e config=$2 config1=$3" "${@:4}"
	ptdecode report --json | jq -r '.events[0].explanation // [] | join("\n")'
}

# masks MASK[:CPU]...: lines for offcore events
masks() {
	for mask; do
		[[ $mask == *:* ]] || mask+=:-1
		echo "event e config=0x1b7 config1=${mask%:*} cpu=${mask#*:}"
	done
}

shortage_is() {
	ptdecode report --json | json_is '.quality.offcore_shortage' "$1"
}

@test "one mask means local DRAM on Nehalem and remote DRAM on a Westmere" {
	[[ $(words 0x1a 0x1b7 0x4001) == 'offcore: demand data reads, answered by local DRAM (mask 0x4001)' ]]
	[[ $(words 0x25 0x1b7 0x4001) == *'answered by remote DRAM (mask 0x4001)' ]]
	ptdecode info | grep -F 'answered by remote DRAM (mask 0x4001)'
	ptdecode report | grep -F 'answered by remote DRAM (mask 0x4001)'
}

@test "Sapphire Rapids has other event codes, and names for combinations" {
	[[ $(words 0x8f 0x12a 0x3fbfc00001) == *'(mask 0x3fbfc00001, OCR.DEMAND_DATA_RD.L3_MISS)' ]]
	[[ $(words 0x8f 0x12b 0x3fbfc00001) == *OCR.DEMAND_DATA_RD.L3_MISS* ]]
	[[ $(words 0x8f 0x1b7 0x3fbfc00001) == '' ]]
}

@test "on a hybrid processor the PMU decides" {
	on 0x97 'pmu cpu_core 4' 'pmu cpu_atom 10' \
		'event '{'a type=10','c type=4'}' config1=0x10001 config='{0x1b7,0x12a}
	ptdecode report --json | json_is '[.events[] | has("explanation")]' '[true,false,false,true]'
}

@test "bit 22 is local DRAM on Haswell and L4 on Skylake" {
	[[ $(words 0x3c 0x1b7 0x3f80400001) == *'answered by local DRAM; snoop: any (mask'* ]]
	[[ $(words 0x5e 0x1b7 0x3f80400001) == *'answered by L4; snoop: any (mask'* ]]
}

@test "several requests, leftover bits and the bit that counts cycles" {
	[[ $(words 0x3c 0x1b7 0x14003) == *'reads and demand reads for ownership, answered by anything (mask 0x14003, with unnamed bits 0x4000)' ]]
	[[ $(words 0x5c 0x1b7 0x4000000001) == 'offcore: cycles spent waiting for demand data reads (mask'* ]]
}

@test "config's upper half is a mask only on the first two cores, and is labelled" {
	[[ $(words 0x3c 0x1000001b7 0x10001) == *'demand data reads, answered by anything (mask 0x10001)' ]]
	[[ $(words 0x1a 0x4001000001b7 0) == *'local DRAM (mask 0x4001)'*presumed*'early encoding'* ]]
	[[ $(words 0x1a 0x4001000001b7 0x101) == *'(mask 0x101)' ]]
	[[ $(words 0x1a 0x14001000001b7 0) == *'(mask 0x0)' ]]
	[[ $(words 0x3c 0x4001000001b7 0) == *'(mask 0x0)' ]]
}

@test "a warning comes when distinct masks outnumber the registers" {
	on 0x5e "$(masks 0x10001 0x10002 0x10004)"
	shortage_is '{"masks":3,"registers":2}'
	for command in report info; do
		run -0 ptdecode $command
		[[ $output == *'3 offcore masks'*'had to take turns'* ]]
	done
	on 0x5e "$(masks 0x10001 0x10002 0x10001)"
	shortage_is null
	on 0x1a "$(masks 0x101 0x102)"
	shortage_is '{"masks":2,"registers":1}'
}

@test "hyperthreads share the registers on Nehalem and Westmere alone" {
	on 0x1a 'siblings 0,2 1,3' "$(masks 0x101:0 0x102:2)"
	shortage_is '{"masks":2,"registers":1}'
	on 0x1a 'siblings 0,2 1,3' "$(masks 0x101:0 0x102:1)"
	shortage_is null
	on 0x2c 'siblings 0,2 1,3' "$(masks 0x101:0 0x102:2 0x104 0x104:2)"
	shortage_is '{"masks":3,"registers":2}'
	on 0x2a 'siblings 0,2 1,3' "$(masks 0x10001:0 0x10002:2 0x10004)"
	shortage_is null
}

@test "an unknown processor gets the mask and no names, and AMD's gets nothing" {
	[[ $(words 0xfe 0x1b7 0x4001) == 'offcore: mask 0x4001, whose bits are not known for this processor' ]]
	masks 0x4001 | sampled
	ptdecode info | grep -F 'mask 0x4001, whose bits are not known'
	(echo cpuid AuthenticAMD,25,1,1 && masks 0x4001) | sampled
	run -1 grep offcore <(ptdecode info)
}

@test "front-end selectors, latency thresholds, generic cache events and auto-reload" {
	[[ $(words 0x5e 0x1c6 0x401006) == *'at least 16 cycles'*'FRONTEND_RETIRED.LATENCY_GE_16)' ]]
	[[ $(words 0x5e 0x1c6 0x14) == *FRONTEND_RETIRED.ITLB_MISS* ]]
	[[ $(words 0x5e 0x1cd 30) == 'load latency: '*' 30 cycles '* ]]
	on 0x5e 'event LLC-loads type=3 config=2' 'event p precise=2' 'event q precise=2 freq=1'
	[[ $(ptdecode info) == *'the kernel chose the mask'*'with auto-reload'*'without auto-reload'* ]]
}
