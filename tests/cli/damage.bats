#!/usr/bin/env bats
# Damage that leaves a well-formed file must not pass for a whole recording.
load common

# Two CPUs, of which the second has 2,048 bytes of trace.
record() {
	scenario <<-EOF
		set     form=${1:-file}
		code    main:: nop; syscall
		task    one
		task    two
		cpu     0 one
		trace   psb+ tsc=1000; tip.pge main; tip.pgd
		cpu     1 two
		trace   psb+ tsc=2000; tip.pge main; tip.pgd; align 2048
	EOF
	ptdecode check --symfs symfs
}

# The offset of the last record of a type.
offset_of() {
	echo $(($(ptdecode dump --json | jq -rs "map(select(.name == \"$1\"))[-1].offset")))
}

# zero FILE OFFSET SIZE
zero() {
	head -c "$3" /dev/zero | dd of="$1" seek="$2" oflag=seek_bytes conv=notrunc status=none
}

@test "trace that AUX records announce is missed" {
	record pipe
	truncate -s "$(offset_of AUXTRACE)" perf.data
	run -3 ptdecode report --strict --symfs symfs
	[[ $output == *'2048 bytes of trace that its AUX records announce are missing'* ]]
}

@test "a trace of zeros has not been decoded" {
	record
	zero perf.data $(($(offset_of AUXTRACE) + 48)) 2048
	ptdecode report --json --symfs symfs |
		json_is '.quality | [.gaps, .trace_bytes - .decoded_bytes]' '[{"bad_packet":1},2048]'
}

@test "a table of features that has become zeros makes the result partial" {
	record
	read -r start size < <(od -An -tu8 -j40 -N16 perf.data)
	zero perf.data $((start + size)) $(($(stat -c %s perf.data) - start - size))
	run -3 ptdecode report --strict --symfs symfs
	[[ $output == *'partial: '*'description of the machine'* ]]
}

@test "a wrong checksum casts doubt on all of a compressed file" {
	record
	gzip perf.data
	zero perf.data.gz $(($(stat -c %s perf.data.gz) - 8)) 4
	run -3 ptdecode report --strict --symfs symfs perf.data.gz
	[[ $output == *'data before that may be wrong too'* ]]
}

@test "a trace from other hardware is named" {
	record
	printf '\3' | dd of=perf.data seek=$(($(offset_of AUXTRACE_INFO) + 8)) bs=1 conv=notrunc
	run -1 ptdecode report
	[[ $output == *'its trace is from Arm CoreSight'* ]]
}

@test "a binary that is cut after its code is told of" {
	record
	truncate -s -8 symfs/bin/app
	run -0 ptdecode report --binary symfs/bin/app
	[[ $output == *'app: is cut short, so its symbols are missing'* ]]
}

@test "an impossible period does not make the total wrap around" {
	sampled <<-EOF
		event cycles type=0 fields=period
		sample ip=0x1000 period=100
		sample ip=0x1000 period=0xffffffffffffffff
	EOF
	ptdecode report --json | json_is '[.events[0].total, .quality.complete]' '[100,false]'
}

@test "zeros in place of the sections after the records are damage" {
	perf record -q -N -e cpu-clock:u -o whole.data -- seq 3000000 >/dev/null
	ptdecode report --strict whole.data
	read -r start size < <(od -An -tu8 -j40 -N16 whole.data)
	table=$((start + size)) end=$(stat -c %s whole.data)
	read -r build_ids length < <(od -An -tu8 -j$table -N16 whole.data)
	for range in "$build_ids $((end - build_ids))" "$build_ids $length" "$((build_ids + length)) 60" \
		"$((end - 1000)) 1000" "$table 16" '72 32'; do
		cp whole.data perf.data
		# shellcheck disable=SC2086
		zero perf.data $range
		run -3 ptdecode report --strict
		[[ $output == *'copy the file again'* ]]
	done
}
