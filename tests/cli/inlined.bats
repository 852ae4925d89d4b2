#!/usr/bin/env bats
# Inlined functions and the user's own code, in every view. The answers are in programs/inlined.*.
# shellcheck disable=SC2154
load common
load counted
load schemas

COUNTED=$ROOT/tests/cli/programs/inlined.cc

setup_file() {
	share_counted g++ -O2 -static
}

@test "annotate takes an inlined function, and says where it was inlined" {
	use_counted
	ptdecode annotate --symbols spin >text
	grep -x 'spin (inlined) in .*/counted' text
	grep "in serve, at inlined.cc:$(line_of 'calls spin')$" text
	grep -E '^ *3,000 .* jne .* taken 2,700 ' text
	collect annotate annotate --symbols spin,tick
	[[ $(jq -c '[.functions[] | [.symbol, .inlined, .entered]]' output) == \
		'[["spin",true,null],["tick",null,3]]' ]]
	collect annotate annotate --symbols spin --source-only
	# The compiler gives the line a few of the instructions around it.
	jq -e ".functions[0].lines[] | select(.line == $(line_of 'takes 20')).count / 300 | . >= 20 and . < 26" output
	all_valid
}

@test "the source alone has inlined code at the line of its call, and adds up to the function" {
	use_counted
	ptdecode annotate --symbols serve --source-only >text
	grep -E "^ +[67],[0-9]{3} +[0-9.]+% +$(line_of 'calls spin') {6}spin\(\);" text
	grep -E "^ +$(line_of 'void serve')  INLINE void serve" text
	ptdecode annotate --symbols main,serve --source-only --json >lines.json
	jq -e 'all(.functions[]; .self == ([.lines[].count] | add))' lines.json
	jq -e ".functions[1].self == (.functions[0].lines[] | select(.line == $(line_of 'calls serve')).count)" \
		lines.json
	run -0 ptdecode annotate --symbols _exit --source-only
	[[ $output == *'_exit has no source lines, so its instructions are shown; build it with -g'* ]]
	run -2 ptdecode annotate --source-only --no-source
}

# The stacks under main, without their weights.
stacks_of() {
	ptdecode export --quiet --format folded "$@" | sed -n 's/ [0-9]*$//; s/.*;main;//p' | sort -u
}

@test "stacks have the inlined functions, in a trace and in its samples" {
	use_counted
	stacks_of --inline >traced
	grep -x 'serve_\[i\];digits_\[i\]' traced
	grep -x 'serve_\[i\];sweep_\[i\];tick;.*snprintf' traced
	sample_counted i97ig
	stacks_of --inline sampled.data | grep -x 'serve_\[i\];spin_\[i\]'
	ptdecode export --inline -o sampled.json sampled.data
	"$ROOT/tests/cli/slices.py" sampled.json | grep ' inlined digits$'
	ptdecode script --inline --json sampled.data |
		jq -se 'any(.[].stack[0].lines // [] | map(.function); . == ["spin", "serve", "main"])'
	ptdecode report --inline --callers tick | grep -A1 'sweep (inlined)' | grep 'serve (inlined)'
	# Without its inlined frames, each stack costs what it does without the option.
	sums() { awk '{ cost = $NF; sub(/ [0-9]+$/, ""); sum[$0] += cost } END { for (s in sum) print s, sum[s] }' | sort; }
	diff <(ptdecode export -f folded --inline | sed 's/;[^;]*_\[i\]//g' | sums) \
		<(ptdecode export -f folded | sums)
	run -2 ptdecode export --inline -f lcov
}

@test "a call is one slice, though its instructions are mixed with its caller's" {
	use_counted
	"$BUILD/tests/ptgen/ptgen" --out timed --cyc "$BATS_FILE_TMPDIR/counted.log"
	ptdecode export --inline -o calls.json timed/perf.data
	"$ROOT/tests/cli/slices.py" calls.json | cut -d' ' -f4,5 | sort | uniq -c >counts
	grep -x ' *300 inlined serve' counts
	grep -x ' *3 inlined sweep' counts
	grep -x ' *3 call tick' counts
	ptdecode export --own-code -o own.json timed/perf.data
	run -1 grep -E 'snprintf|std::' own.json
	grep -q tick own.json
}

@test "--own-code charges libraries to the line that used them" {
	use_counted
	[[ $(stacks_of --own-code | tr -d '_[]' | sed 's/i;/;/g; s/i$//' | xargs) == \
		'serve serve;digits serve;mix serve;spin serve;sweep serve;sweep;tick' ]]
	collect tree report --callees tick
	whole=$(jq '.events[0].nodes[0].inclusive' output)
	collect report report --own-code --symbols tick
	jq -e ".own_code and .events[0].rows[0].self == $whole" output
	ptdecode report --own-code --symbols tick --sort srcline --top 1 | grep "inlined.cc:$(line_of formats)$"
	ptdecode export --own-code -o own.callgrind
	grep -F 'sweep (inlined)' own.callgrind
	run -0 ptdecode report --own-code --own-sources /nowhere
	[[ $output == *'no function is known to be your own'* ]]
	run -2 ptdecode report --own-code --shard 1/2
	all_valid
}

@test "the views are the same however the trace is cut" {
	use_counted
	for view in 'report --tree --json --top all --inline --sort srcline' 'export -f pprof' \
		'export -f callgrind --own-code' 'export -f chrome --inline'; do
		# shellcheck disable=SC2086
		cmp <(ptdecode $view -j1) <(ptdecode $view -j3 --chunk-size 256)
	done
}

# bats test_tags=no-sanitizer
@test "the library gives inlined functions in slices and exports" {
	use_counted
	PYTHONPATH=$ROOT/tests/library python3 -B - <<-'EOF'
		import ptd
		recording = ptd.Recording(ptd.Path("perf.data"))
		for option in ("inline", "own_code"):
		    query = ptd.Query(recording, **{option: True})
		    functions = [recording.look_up("function", each["function"]) for each in query.slices()]
		    flags = [each["flags"] for each in functions if each["name"] == "sweep"]
		    assert flags == [ptd.FUNCTION_INLINED] * 3, flags
		    assert any("snprintf" in each["name"] for each in functions) == (option == "inline")
		    assert b";main;serve_[i];spin_[i] " in query.export("folded")
	EOF
}

@test "without debug information, --inline says what it lacks" {
	gcc -O2 -static -o plain "$ROOT/tests/cli/programs/counted.c"
	trace_program plain
	run -0 ptdecode report --tree --inline
	[[ $output == *'/plain has no debug information, so nothing is known to be inlined in it'* ]]
}

@test "in Rust, --own-code puts the program's lines above the standard library's" {
	COUNTED=$ROOT/tests/cli/programs/inlined.rs
	rustc -O -g -C panic=abort -o inlined "$COUNTED"
	trace_program inlined
	ptdecode report --dsos inlined --sort srcline --json >all.json
	jq -e '.events[0].rows[0].srcline | contains("/library/")' all.json
	ptdecode report --dsos inlined --sort srcline --own-code --json >own.json
	jq -e ".events[0].rows[0].srcline | endswith(\"/inlined.rs:$(line_of 'costs the most')\")" own.json
	ptdecode export --own-code -f folded | grep '^inlined;inlined::main;inlined::serve_\[i\];inlined::sweep_\[i\] '
}
