#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
load common

packets() {
	ptdecode dump --no-pad "$@" | grep '^  [0-9a-f]'
}

@test "packets have offsets, bytes and fields" {
	scenario <<-'EOF'
		code    start: nop
		trace   psb; psbend; pad 2; tip.pge 0x401000 form=3; tnt TN; mtc 7; tip 0x402233 form=1
		        tnt TN; bbp 1 size=4; bip 2 0xaabbccdd; bep ip; evd 0 0x1000; cfe 1 14 ip
		        trig 5 count=9; pwre 1 hardware
	EOF
	ptdecode dump --raw-pt - <raw/tid100.pt | tr -s ' ' | diff - <(
		cat <<-'EOF' | sed 's/^/ /'
			00000000 02 82 02 82 02 82 02 82 .. PSB
			00000010 02 23 PSBEND
			00000012 00 00 PAD count=2
			00000014 71 00 10 40 00 00 00 TIP.PGE ip=0x401000
			0000001b 0c TNT bits=TN
			0000001c 59 07 MTC ctc=0x7
			0000001e 2d 33 22 TIP ip=0x402233
			00000021 0c TNT bits=TN
			00000022 02 63 81 BBP block_type=1 item_size=4
			00000025 14 dd cc bb aa BIP id=2 value=0xaabbccdd
			0000002a 02 b3 BEP fup_follows
			0000002c 02 53 00 00 10 00 00 00 .. EVD id=0 value=0x1000
			00000037 02 13 81 0e CFE id=1 vector=14 fup_follows
			0000003b d9 40 05 09 00 TRIG triggers=0x5 instructions=9
			00000040 02 22 80 10 PWRE cstate=1 sub_cstate=0 by_hardware
		EOF
	)
	[[ $(packets --no-timing) != *MTC* && $(ptdecode dump --no-packets) != *PSB* ]]
}

@test "buffers of any size give the packets of the whole stream" {
	for size in 1 3 13; do
		scenario <<-EOF
			set     buffer-size=$size
			code    start: nop
			cpu     0
			trace   psb+ tsc=1000; tip.pge start form=6; tnt.long TN; psb+ start tsc=2000
			cpu     3
			trace   psb+ tsc=1500; tip.pge start form=3; cyc 100000; tip.pgd
		EOF
		for cpu in 0 3; do
			packets --raw-pt "raw/cpu$cpu.pt" >whole
			packets --cpu $cpu | diff whole -
		done
	done
}

@test "a packet cut off by a full buffer does not swallow the next PSB" {
	scenario <<-'EOF'
		code    start: nop
		cpu     0
		trace   psb; psbend; bytes cd 00 00; cut truncated; psb; psbend
	EOF
	[[ $(packets | cut -c41- | xargs) == 'PSB PSBEND packet cut short: size=3 PSB PSBEND' ]]
	[[ $(ptdecode dump) == *'  AUX '*' truncated'* ]]
}

@test "bad bytes are named, and the list resumes at the next PSB" {
	scenario <<<$'code start: nop\ntrace psb; psbend; bytes 02 ff 06; psb; psbend'
	run -0 --separate-stderr ptdecode dump --json
	[[ $stderr == 'ptdecode: warning: perf.data: 1 bad packet;'* ]]
	jq -se 'map(select(.queue) | [.name // .type, .offset, .size])[2:4] ==
		[["bad_packet", "0x12", 3], ["PSB", "0x15", 16]]' <<<"$output"
	run -0 --separate-stderr ptdecode dump --quiet
	[[ -z $stderr ]]
}

@test "each AUX sample is a stream of its own" {
	scenario <<-'EOF'
		code    start: nop
		cpu     2
		trace   one: psb+ start tsc=1000; tip start; two: psb+ start tsc=2000; align
		at      2500 aux-sample start two-8 end
	EOF
	ptdecode dump --json | jq -se 'map(select(.queue))[:2] | map([.type, .cpu, .offset]) ==
		[["skipped", 2, "0x0"], ["packet", 2, "0x8"]]'
}

@test "records have their fields, and the offsets of their bytes" {
	scenario <<-'EOF'
		code    start: nop
		task    app tid=77
		cpu     1 app
		trace   psb+ tsc=1000
		at      1500 comm renamed; 1600 lost 5; 1700 record 60 01 02 03 04 05 06 07 08
	EOF
	ptdecode dump --json >dump.json
	jq -se '.[0].schema == "ptdecode.dump/1"' dump.json
	jq -se 'map(select(.name == "LOST").fields.lost) == [5]' dump.json
	jq -s 'map(select(.fields.comm == "renamed"))[0]' dump.json >comm.json
	jq -e '[.name, .time, .cpu, .tid] == ["COMM", "0.000001500", 1, 77]' comm.json
	read -r offset size bytes < <(jq -r '"\(.offset) \(.size) \(.bytes)"' comm.json)
	[[ $(od -An -v -tx1 -j "$offset" -N "$size" perf.data | tr -d ' \n') == "$bytes" ]]
	ptdecode dump | grep -A1 'UNKNOWN size=.* number=60' | grep '+0000 .* 01 02 03 04'
	ptdecode dump --hex | grep -E '\+0010  72 65 6e 61 .* renamed\.'
}

@test "a file cut anywhere gives valid JSON or one error" {
	scenario <<<$'code start: nop\ncpu 0\ntrace psb+ tsc=1000; tip.pge start; pad 90; tip.pgd'
	for ((size = 0; size < $(wc -c <perf.data); size += 131)); do
		head -c $size perf.data >cut.data
		if env ptdecode dump --json cut.data >dump.json 2>errors; then
			jq -se '.[-1].type == "damage"' dump.json
		else
			[[ $? == 1 && $(wc -l <errors) == 1 ]]
		fi
	done
}

@test "--raw-pt says what is wrong with a file that is no trace" {
	scenario <<<$'code start: nop\ntrace psb+'
	touch empty
	for case in 'perf.data:without --raw-pt' 'empty:is empty' 'labels.txt:no PSB' 'raw:directory'; do
		run -1 --separate-stderr ptdecode dump --raw-pt "${case%:*}"
		[[ $stderr == "ptdecode: ${case%:*}: "*"${case#*:}"* ]]
	done
}
