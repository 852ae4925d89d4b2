#!/usr/bin/env bats
# shellcheck disable=SC2154
load common

CASES=$BUILD/cases
LOOP='code  start:: mov (%rdi), %ecx;  top: dec %ecx;  back: jnz top;  done: syscall
trace psb+ tsc=1000; tip.pge start; tnt TTN; tip.pgd; tip.pge start; ovf'

script() { ptdecode script --symfs symfs "$@"; }
script_on() { ptdecode script --quiet -i "$CASES/$1/perf.data" --symfs "$CASES/$1/symfs" "${@:2}"; }

@test "the bytes do not depend on the jobs or the chunks" {
	for options in --itrace=bep "--itrace=i1i -F tid,ip" "--itrace=i3usgl -F +brstack" \
		--call-trace "--itrace=cr --json" "--itrace=i700ig --time 40%-60%"; do
		read -ra words <<<"$options"
		expected=$(script_on kernel -j1 "${words[@]}" | cksum)
		[[ ${expected#* } -gt 10000 ]]
		[[ $(script_on kernel -j4 --chunk-size 3000 "${words[@]}" | cksum) == "$expected" ]]
	done
}

@test "a window has the branches of the whole listing at those times" {
	script_on multi --itrace=b --ns -F time,cpu,tid,ip,addr >all
	start=$(awk 'NR == 300000 { print substr($3, 1, length($3) - 1) }' all)
	stop=$(awk 'NR == 400000 { print substr($3, 1, length($3) - 1) }' all)
	awk -v start="$start:" -v stop="$stop:" '$3 >= start && $3 <= stop' all >expected
	[[ -s expected ]]
	script_on multi --itrace=b --ns -F time,cpu,tid,ip,addr --time "$start,$stop" | cmp - expected
}

# Within a window, a queue takes each mark itself. Without one, it emits batches.
@test "a window that holds everything changes nothing" {
	for name in kernel-damaged kernel-cyc overflow snapshot; do
		script_on "$name" --itrace=be --ns -F time,cpu,tid,ip,addr,flags --time 0,99999 >expected
		[[ -s expected ]]
		script_on "$name" --itrace=be --ns -F time,cpu,tid,ip,addr,flags -j3 | cmp - expected
	done
}

@test "a long run without a timing packet keeps every branch" {
	scenario <<<"${LOOP/TTN/(T)*5000 N}"
	[[ $(script --itrace=b -F ip,flags | grep -c jcc) == 5000 ]]
}

@test "paths outlive the batch that points into them, however many there are" {
	{
		echo "${LOOP%%trace*}"
		for turns in {1..60}; do
			echo "trace psb+ tsc=${turns}000; tip.pge start; tnt (T)*$turns N; tip.pgd"
		done
	} | scenario
	script --itrace=b -F time,ip,flags -j2 --chunk-size 1 | grep jcc | uniq -c >counts
	awk '{ print $1 }' counts | cmp - <(seq 60)
}

@test "a reader that leaves ends it quietly" {
	script_on single --itrace=i1i -j2 2>errors > >(head -n 1 >line) || ended=$?
	wait $!
	[[ $(kill -l "$ended") == PIPE && ! -s errors && -s line ]]
}

@test "a full disk is an error" {
	run -1 script_on single --itrace=b -j2 -o /dev/full
	[[ $output == *"No space left on device" ]]
}

@test "JSON has a header, samples and gaps" {
	scenario <<<"$LOOP"
	script --json --itrace=b -F +disasm >lines
	[[ $(head -n 1 lines) == '{"type":"header","schema":"ptdecode.script/1"}' ]]
	[[ $(sed -n 3p lines | jq -c '[.source, .kind, .ip, .to.ip, .flags, .symbol, .time, .disasm]') == \
		'["pt","branch","0x400004","0x400002",["conditional"],"start","0.000001000","jne 0x400002 <start+0x2>"]' ]]
	[[ $(tail -n 1 lines | jq -c '[.type, .cause]') == '["gap","overflow"]' ]]
}

@test "with G, a sample that the trace does not cover has a stack of one frame" {
	scenario <<-'END'
		code    start:: call f;  done: syscall;  f:: ret;  elsewhere:: ret
		cpu     0
		trace   psb+ tsc=1000; tip.pge start; tsc 3000; tnt T; tip.pgd
		at      2000 sample elsewhere
	END
	[[ $(script --itrace=G -F event,ip,sym) == *$'cycles: \n\t'*' elsewhere' ]]
}

@test "errors are shown with e, unless they are taken away" {
	scenario <<<"$LOOP"
	[[ $(script --itrace=e) == *" ip 0x400000 code 7: Overflow packet" ]]
	run -0 --separate-stderr script --itrace=e-o
	[[ -z $output && $stderr == *"dropped packets"* ]]
}

@test "text succeeds without the code, and JSON does not" {
	scenario <<<"$LOOP"
	rm symfs/bin/app
	run -0 --separate-stderr script --itrace=i1ie
	[[ $output == *"code 5: Failed to get instruction"* && $stderr == */bin/app* ]]
	run -1 script --json
}

@test "what cannot be served is explained" {
	scenario <<<"$LOOP"
	run -0 script --itrace=b --symbols nowhere
	[[ $output == *"nothing passes the filters"*"no function is named 'nowhere'"* ]]
	run -0 script --itrace=i1i -F ip,brstack
	[[ $output == *"no sample has last branches; add l to --itrace"* ]]
	run -0 script --itrace=i1il -F ip,brstack
	[[ $output != *"no sample has"* ]]
	run -1 script --itrace=Zb --time 1,2
	[[ $output == *"--time needs a recording with times"* ]]
	run -1 script --itrace=Zb -F time
	[[ $output == *"do not have TIME attribute set. Cannot print 'time' field."* ]]
	run -0 ptdecode script -i "$CASES/lbr16/perf.data" --call-trace -o listing
	[[ $output == *"--call-trace needs Intel PT"* ]]
}

@test "wrong usage is refused" {
	while IFS='|' read -r option message; do
		run -2 ptdecode script "$option"
		[[ $output == *"$message"* ]]
	done <<-'END'
		--dlfilter=x.so|--json
		-sx.py|--json
		--itrace=i5x|a period ends in
		--itrace=g0|from 1 to 1024
		--itrace=k|'k' is none of
		-Fsymof|did you mean 'symoff'
		-Fip,+sym|either all fields
		-Fcache:ip|the types of event
		-Fmetric|not supported
	END
}

@test "a name cannot command the terminal" {
	scenario <<<"$LOOP"
	sed -i 's/app\x00/a\x1bp\x00/g' perf.data
	script --itrace=b --show-task-events --show-mmap-events >listing 2>&1
	grep -qF 'a\x1bp' listing
	run -1 grep -c $'\e' listing
}

@test "source lines come from the debug information" {
	cc -g -O0 -static -nostdlib -x c - -o program <<<$'#line 7 "dir/tiny.c"\nvoid _start(void) {}'
	printf 'program 0 2000 400000\n' >images
	printf '\002\202%.0s' {1..8} >trace
	printf '\002\043\231\001\161\000\020\100\000\000\000\001' >>trace
	ptdecode script --raw-pt trace --images images --itrace=i1i -F ip,sym,srcline >listing
	[[ $(head -n 2 listing | xargs) == "401000 _start tiny.c:7" ]]
}
