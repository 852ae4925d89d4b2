#!/usr/bin/env bats
# `ptdecode dump` against libipt's packet decoder: the offset, kind and fields of every packet.
# bats file_tags=slow
load ../cli/common

# ours DUMP_ARGUMENTS...: the packets, without their bytes.
ours() {
	ptdecode dump --quiet --no-pad "$@" | LC_ALL=C grep '^  [0-9a-f]' | LC_ALL=C cut -c3-11,41- |
		LC_ALL=C sed 's/ bad packet.*/ bad/; / skipped while/d; / packet cut short/d'
}

agrees() {
	"$BUILD/tests/differential/packet_lister" "$1" >theirs
	[[ -s theirs ]]
	ours --raw-pt "$1" | diff theirs -
}

@test "every stream of the generated cases" {
	for name in cyc noretcomp dense overflow snapshot kernel kernel-damaged; do
		for stream in "$BUILD/cases/$name"/raw/*.pt; do
			agrees "$stream"
		done
	done
}

@test "the buffers of a recording add up to its streams" {
	for cpu in 0 1 2; do
		"$BUILD/tests/differential/packet_lister" "$BUILD/cases/kernel-cyc/raw/cpu$cpu.pt" >theirs
		[[ -s theirs ]]
		ours --cpu "$cpu" "$BUILD/cases/kernel-cyc/perf.data" | diff theirs -
	done
}

@test "every kind of packet that libipt knows, and bytes that are none" {
	scenario <<-'EOF'
		code    start: nop
		trace   bytes 55 66; psb; tsc 0x11223344556677; tma 0xabcd 0x1ff; cbr 37; psbend; pad 3
		        tip.pge 0xffffffff81234567 form=3; tip 0xffffffff8123aaaa form=1
		        fup 0xffffffff99887766 form=2; tip 0xffff112233445566 form=4
		        tip 0x0102030405060708 form=6; tip.pgd; tip.pgd 0x401000 form=3
		        tnt T; tnt NTNNTT; tnt.long TNNTTTNNNNTTTTTNNNNNNTTTTTTTNNNNNNNNTTTTTTTTTNT
		        mode.exec 16; mode.exec 32; mode.exec 64; bytes 99 20 99 21 99 22
		        pip 0x7ffabcde000; pip 0x1000 guest; vmcs 0x123456789000; mnt 0x8877665544332211
		        mtc 0xfe; cyc 0; cyc 31; cyc 32; cyc 0x123456789abc; ovf; stop
		        ptw 0x11223344 size=4; ptw 0x1122334455667788 ip; exstop; exstop ip
		        mwait 0x21 1; pwre 5 2; pwrx 1 6 1; pwrx 2 3 4; pwrx 0 0 8
		        bytes 02 ff 06 06; psb; psbend; tip 0x1234 form=1; bytes 19 01
	EOF
	agrees raw/*.pt
	[[ $(cut -d' ' -f2 theirs | sort -u | wc -l) == 25 ]]
}

@test "a stream longer than what is read at once" {
	cat "$BUILD"/cases/{cyc,multi}/raw/*.pt >long.pt
	(($(wc -c <long.pt) > 1 << 20))
	agrees long.pt
}
