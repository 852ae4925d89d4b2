#!/usr/bin/env bats
# shellcheck disable=SC2154
load ../cli/common
load ../cli/counted
load ../cli/stacked

# How many colours the boxes have.
COLOURS='new Set([...document.querySelectorAll(".box")].map(box =>
	getComputedStyle(box).backgroundColor)).size'

browse() {
	"$ROOT/tests/clients/browser.py" "$@"
}

pprof() {
	go tool pprof -nodefraction=0 -edgefraction=0 "$@" 2>complaints && [[ ! -s complaints ]]
}

# "COUNT NAME" for each function.
pprof_counts() {
	pprof -top -noinlines "$@" | awk '$1 ~ /^[1-9][0-9]*$/ { print $1, $6 }' | sort
}

@test "the flame graph zooms, searches, and changes its weight and its thread" {
	two_threads
	ptdecode export --symfs symfs -o page.html
	browse page.html text '#verdict' text .box \
		hover work text '#tip div' \
		search 'work|lea' text '.match, #matched' eval "$COLOURS" \
		click work text .caller click Reset text .caller \
		click Time text .box click Instructions \
		choose 'All threads, side' text .box choose tool/200 text .box shot page.png >seen
	diff seen - <<-'EOF'
		No data lost
		all  ·  10 instructions|app|tool|main|other|work|leaf
		work|app|5 instructions, 50.00%|500 ns, 83.33%|3 instructions in itself|1 call
		5 instructions, 50.00%|work|leaf
		2
		main|app|all  ·  10 instructions

		all  ·  600 ns|app|main|work
		all  ·  10 instructions|app/100|tool/200|main|other|work|leaf
		tool/200  ·  2 instructions|other
	EOF
	[[ $(head -c 4 page.png) == *PNG ]]
}

@test "the flame graph switches its inlined functions off and on, and keeps its zoom" {
	g++ -O2 -g -static -o inlined "$ROOT/tests/cli/programs/inlined.cc"
	trace_program inlined
	ptdecode export --own-code -o page.html
	browse page.html click main text '.box.inlined' click Inlined text '.box:not(.caller)' \
		click Inlined text '.box.inlined' >seen
	mapfile -t lines <seen
	[[ $(tr '|' '\n' <<<"${lines[0]}" | sort | xargs) == 'digits mix serve spin sweep' ]]
	[[ ${lines[1]} == 'main|tick' && ${lines[2]} == "${lines[0]}" ]]
}

@test "the flame graph shows gaps and inferred frames" {
	with_a_gap
	ptdecode export --symfs symfs -o page.html
	run -0 browse page.html text '#verdict' text '#notes' text .box.inferred
	[[ ${lines[0]} == 'Incomplete capture' && ${lines[1]} == *'1 gap (1 overflow)'* &&
		${lines[2]} == main* ]]
}

@test "the flame graph of samples names its event, and says what it lacks" {
	sampled <<-'EOF'
		event cycles type=0
		map /bin/absent start=0x401000 size=0x1000
		sample ip=0x401000 times=2
	EOF
	ptdecode export --quiet -o page.html
	run -0 browse page.html text '#verdict' text .warning text '.box:first-child'
	[[ ${lines[0]} == '1 warning' && ${lines[1]} == *'no symbols for /bin/absent'* &&
		${lines[2]} == *' 2,000 cycles' ]]
}

@test "the flame graph of a comparison colours what changed, and leads to it" {
	ptdecode diff -o page.html "$ROOT"/testdata/table/{old,new}.tar.zst
	redness='(name => { const [red, , blue] = getComputedStyle([...document.querySelectorAll(".box")]
		.find(box => box.textContent == name)).backgroundColor.match(/\d+/g); return Math.sign(red - blue); })'
	browse page.html text .change text '.box:first-child' eval "['find', 'hash'].map($redness).join()" \
		hover find text '#tip div' click '+26,064' text .caller click Reset click Old text '.box:first-child' >seen
	diff seen - <<-'EOF'
		+26,064 instructionsfind grew in its own code, at table.c:29|−2,484 instructionshash shrank in its own code, at the old table.c:20
		all  ·  124,631 instructions
		1,-1
		find|36,800 instructions → 58,632 instructions (+59.33%)|In itself: 30,800 instructions → 54,632 instructions (+77.38%)|Calls: 2,000 → 2,000|Each call: 18.4 instructions → 29.3 instructions (+59.24%)
		handle_request|main|_start (table)|all  ·  124,631 instructions
		all  ·  101,051 instructions
	EOF
}

@test "hostile names are shown as text" {
	hostile_names
	ptdecode export --symfs symfs -o page.html
	run -0 browse page.html click 'a"b' search 'src=x>\xff' text .match eval document.images.length
	[[ $output == "$HOSTILE"$'\n0' ]]
	ptdecode diff --symfs symfs perf.data perf.data -o page.html
	run -0 browse page.html search 'src=x>\xff' text .match eval document.images.length
	[[ $output == "$HOSTILE"$'\n0' ]]
	ptdecode export --symfs symfs -o names.pprof
	pprof -top names.pprof | grep -F "$HOSTILE"
}

@test "a flame graph that is cut down to a size keeps its total" {
	trace_counted gcc -O2
	ptdecode export -o whole.html
	size=$(($(stat -c %s whole.html) - 3000))
	run -0 ptdecode export --max-size $size -o page.html
	[[ $output == *'lumped together'* ]]
	(($(stat -c %s page.html) <= size))
	run -0 browse page.html text '.box:first-child' text '#notes'
	[[ ${lines[0]//,/} == *" $(report_total total) instructions" && ${lines[1]} == *lumped* ]]
}

@test "pprof finds report's counts, the lines, the inlined calls and the build-id" {
	ptdecode export -o demo.pprof "${DEMO[@]}"
	diff <(pprof_counts demo.pprof) <(report_counts "${DEMO[@]}")
	pprof -top -sample_index=time -unit=ns demo.pprof |
		grep "of $(report_total total_ns "${DEMO[@]}")ns total"
	trace_counted gcc -O2
	ptdecode export -o counted.pprof
	pprof -top -focus=work -lines counted.pprof >top
	grep -x "Build ID: $(readelf -n counted | sed -n 's/.*Build ID: //p')" top
	grep -E "^ *2000 .* twice .*counted.c:$(line_of '2 * value')\$" top
	grep 'counted.c:[0-9]* (inline)' top
	sample_stacks
	ptdecode export --dsos counted -o sampled.pprof sampled.data
	diff <(pprof_counts sampled.pprof) <(report_counts --dsos counted sampled.data)
}

@test "protoc reads the packets of a Perfetto trace" {
	two_threads
	ptdecode export --symfs symfs --format perfetto | protoc --decode_raw >packets
	# Four slices begin and end, and there are a PTWRITE and the notes.
	[[ $(sed -n 's/^    9: //p' packets | sort | tr -d '\n') == 1111222233 ]]
	grep -F '23: "ptwrite 0x2a"' packets
}
