#!/usr/bin/env bats
# Names that are very long, or would be once demangled, and long lists of names.
load common
load counted

# within_bounds COMMAND...: on the trace here; one that would never end is stopped
within_bounds() {
	(ulimit -t 10 && ptdecode "$@" --quiet --symfs symfs -j1 >printed)
}

every_view() {
	local command
	for command in 'report --inline --json' 'report --tree --inline' latency 'annotate --top all' \
		'script --itrace=i1000ig --inline' script\ --call-trace 'export -f folded' \
		'export -f flamegraph' 'export -f callgrind' 'export -f chrome'; do
		# shellcheck disable=SC2086 # several words
		within_bounds $command
		(($(wc -c <printed) < 2000000))
	done
}

@test "a C++ name that would take terabytes stays mangled" {
	clang++ -O1 -DDEPTH=40 -o app "$ROOT/tests/cli/programs/endless_names.cc"
	trace_program app
	every_view
	within_bounds report --json --dsos app
	jq -r '.events[0].rows[].symbol' printed >names
	grep -Fx 'called<Pair<Pair<int, int>, Pair<int, int> > >' names
	nm app | awk '$3 ~ /^_Z(6called|Z7expands)/ && length($3) > 200 { print $3 }' >mangled
	[[ $(grep -cFxf mangled names) == 2 ]]
}

@test "a name that DWARF spells out is cut" {
	g++ -O1 -g -DDEPTH=14 -o app "$ROOT/tests/cli/programs/endless_names.cc"
	trace_program app
	every_view
	within_bounds report --json --inline --dsos app
	jq -e '[.events[0].rows[].symbol] | (map(length) | max) == 16384 + 3
		and any(startswith("inlined<Pair<Pair<") and endswith("..."))' printed
}

@test "so does a Rust name stay mangled" {
	# A function of a tuple of two equal tuples, and so on. The second refers back to the first.
	name=$(python3 -c '
import string
digits = string.digits + string.ascii_lowercase + string.ascii_uppercase
head, depth = "INvC3app4work", 40
print("_R" + head + "T" * depth + "l" + "".join(
    f"B{digits[len(head) + level - 1]}_E" for level in range(depth, 0, -1)) + "E")')
	scenario <<-EOF
		code  $name:: call _RINvC3app4workTlBd_EE; syscall; _RINvC3app4workTlBd_EE:: ret
		trace psb+ tsc=1000; tip.pge $name; tnt T; tsc 2000; tip.pgd
	EOF
	within_bounds report --json
	json_is '[.events[0].rows[].symbol]' "[\"$name\",\"app::work::<(i32, i32)>\"]" <printed
}

# shellcheck disable=SC2154 # run sets $stderr
@test "of many names that lead nowhere, annotate explains ten and counts the rest" {
	cd "$BUILD/cases/single"
	{ seq -f 'absent%g' 50000 && echo sqlite3VdbeExec; } >"$BATS_TEST_TMPDIR/names"
	run -0 --separate-stderr ptdecode annotate --symfs symfs --no-source \
		--symbols "file://$BATS_TEST_TMPDIR/names"
	[[ $output == *'sqlite3VdbeExec in '* && $stderr == *'for 49,990 more of the names'* ]]
	[[ $(grep -c 'no function is named' <<<"$stderr") == 10 ]]
}

@test "a list of numbers may be in any order, and its ranges may overlap" {
	for tid in {1..12}; do echo "sample ip=0x1000 pid=1 tid=$tid"; done | cat <(echo event cycles) - | sampled
	[[ $(ptdecode script -F tid --tid 11,4-7,2 --tid 5-6,7-8,4 | xargs) == '2 4 5 6 7 8 11' ]]
}
