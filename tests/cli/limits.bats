#!/usr/bin/env bats
# The limits of ptdecode-damage(7), and recordings that are large in one respect.
# bats file_tags=slow,no-sanitizer
load common

# within MIB COMMAND...: in so much address space, and a time that only a hang would need
within() (
	ulimit -v $(($1 << 10)) && timeout 120 "${@:2}"
)

# refuses WHAT COUNT MIB MESSAGE
refuses() {
	"$ROOT/tests/faults/excess.py" "$1" "$2" >perf.data
	run -1 within "$3" ptdecode report
	[[ $output == "ptdecode: perf.data: "*"$4"* && $output == *limit* && ${#lines[@]} == 1 ]]
	rm perf.data
}

@test "a recording may reach a limit, and is refused past it" {
	for limit in cpus:65536 events:65536 name-length:8192; do
		"$ROOT/tests/faults/excess.py" "${limit%:*}" "${limit#*:}" >perf.data
		within 256 ptdecode report >/dev/null
		refuses "${limit%:*}" $((${limit#*:} + 1)) 256 "${limit#*:}"
	done
}

@test "too many names, changes and ids are refused" {
	refuses names $(((1 << 20) + 9)) 512 1048576
	refuses changes $(((1 << 24) + 1)) 2560 16777216
	refuses ids $(((1 << 24) + 1)) 2560 16777216
}

@test "too many data files and too much compression are refused" {
	mkdir folder
	sampled <<<'event cycles'
	{ cat perf.data && head -c 300M /dev/zero; } | zstd -q -3 >bomb.zst
	run -1 within 256 ptdecode report bomb.zst
	[[ $output == *'grows more than 4096 times, which is the limit'* ]]
	cp "$ROOT/testdata/demo/perf.data" folder/data
	touch folder/data.8192
	run -1 within 256 ptdecode report folder
	[[ $output == *'the limit is 8192 data files' ]]
}

@test "a chain of direct jumps is followed up to its limit, and then counts as endless" {
	for jumps in 1000000:1000001:null 3200000:0:1; do
		scenario <<-EOF
			code    main:: .fill ${jumps%%:*}, 2, 0x00eb; syscall
			trace   psb+; tip.pge main; tip.pgd
		EOF
		within 4096 ptdecode report --json --symfs symfs >report.json || (($? == 1))
		jq -r '"\(.events[0].total // 0):\(.quality.gaps.endless_loop)"' report.json |
			diff - <(echo "${jumps#*:}")
	done
}

@test "a stack is exact up to its limit, and right again after calls that are too deep" {
	for calls in 4094 4095 9000; do
		scenario <<-EOF
			set     noretcomp
			code    main:: call down; back: call after; last: syscall
			        down:: jz out; call down; out: ret
			        after:: nop; ret
			trace   psb+ tsc=1000; tip.pge main; tnt (N)*$((calls - 1)) T
			        (tip out;)*$((calls - 1)) tip back; tip last; tsc 9000; tip.pgd
		EOF
		ptdecode export --format folded --symfs symfs >stacks
		# A line has the task's name before its frames. Each level runs three instructions.
		awk -F'[; ]' '{ sum += $NF } NF > most { most = NF } END { print most - 2, sum }' stacks |
			diff - <(echo 4095 $((3 * calls + 4)))
		grep -qx 'app;main;after 2' stacks
		ptdecode report --children --json --symfs symfs |
			json_is .quality.stack_repairs.calls_too_deep $((calls - 4094))
	done
	for command in latency 'script --itrace=i500ig' 'export --format '{pprof,callgrind,perfetto}; do
		read -ra words <<<"$command"
		ptdecode "${words[@]}" --symfs symfs -o output
	done
}

@test "more blocks than fit are refused" {
	scenario <<-EOF
		code    main:: .fill 900000, 2, 0x00eb; syscall
		trace   psb+; tip.pge main; tip.pgd
	EOF
	run -1 within 256 ptdecode report --symfs symfs
	[[ $output == *'blocks of code ran, which is the limit in this much memory'* ]]
}

@test "a path that comes in pieces gives the same output as whole ones" {
	cd "$BUILD/cases/cyc"
	(($(stat -c %s raw/cpu*.pt | sort -n | tail -1) > 384 << 10))
	for command in 'script --ns --itrace=bi1usg -F +ipc' 'export --format chrome'; do
		read -ra words <<<"$command --symfs symfs"
		cmp <(ptdecode "${words[@]}") <(ptdecode "${words[@]}" --chunk-size 100000000)
	done
}

@test "a trace with one PSB does not need memory for its whole path" {
	"$ROOT/tests/scenario/large.py" segment 8 .
	within 256 ptdecode report --json --children --symfs symfs |
		json_is '.events[0].total' "$(jq .instructions truth.json)"
}

@test "the bits of an emulated PTWRITE are not sought without end" {
	for packets in '1000:payload: 0xffffffffffffffff' '1100:instruction trace error'; do
		scenario <<-EOF
			code    main:: jmp bits; ud2; .ascii "perf,ptwrite  "
			        bits: (jc 1f; 1:;)*64 syscall
			trace   psb+; tip.pge main; tnt T; (cbr 20;)*${packets%%:*} tnt (T)*63; tip.pgd
		EOF
		[[ $(ptdecode script --itrace=we --symfs symfs) == *"${packets#*:}"* ]]
	done
}

@test "recordings of every large shape decode exactly" {
	for shape in {mappings,remaps,files,libraries,processes,many-threads}:500 \
		{switches,kernel-switches}:2000 cpus:3 length:1 segment:1; do
		"$ROOT/tests/scenario/large.py" "${shape%:*}" "${shape#*:}" "$shape"
		set -- -q --symfs "$shape/symfs" "$shape/perf.data"
		truth=$(jq .instructions "$shape/truth.json")
		ptdecode report --json "$@" | json_is '.events[0].total' "$truth"
		ptdecode report --json --children "$@" | json_is '.events[0].total' "$truth"
	done
}

@test "a program that runs three times has the same stacks with three times the counts" {
	for runs in 1 3; do
		ASAN_OPTIONS=detect_leaks=0 "$BUILD/tests/ptgen/ptgen" --out $runs --repeat $runs \
			"$BUILD/tests/ptgen/logs/sort.log"
		ptdecode export --format folded --symfs $runs/symfs $runs/perf.data -o $runs/folded
	done
	awk '{ $NF *= 3; print }' 1/folded | diff - 3/folded
}
