# Holds every command's count of calls against the others', and against calls.c. Load programs first.

# Each of these prints "NAME CALLS" for the functions that were called.
sum_by_name() {
	jq -r "[$1] | group_by(.[0])[] | [.[0][0], (map(.[1]) | add)] | select(.[1] > 0) | join(\" \")" | sort
}

flat_calls() {
	decode report --json "$@" | sum_by_name '.events[0].rows[] | [.symbol, .calls]'
}

tree_calls() {
	decode report --json --tree | sum_by_name '.events[0].nodes[] | [.symbol, .calls]'
}

timed_calls() {
	decode latency --json | sum_by_name '.functions[] | [.symbol, .calls + .unfinished]'
}

callgrind_calls() {
	decode export -f callgrind | awk '
		/^c?fn=/ { id = substr($1, index($1, "=")); if (NF > 1) names[id] = $2 }
		/^calls=/ { calls[names[id]] += substr($1, 7) }
		END { for (name in calls) print name, calls[name] }' | sort
}

# Standard input has all lines of ./stated.
has_stated_calls() {
	sort | comm -13 - stated | diff /dev/null -
}

# ./case is a trace of calls.c.
calls_are_as_stated() {
	sed -nE 's|.*/\* ([a-z0-9_]+): ([0-9]+) calls.*|\1 \2|p' "$ROOT/tests/stacks/programs/calls.c" | sort >stated
	(($(wc -l <stated) == 16))
	flat_calls >flat
	has_stated_calls <flat
	run -1 grep -E '\.(cold|warm|eh|__part)|_return_thunk' <(grep -v '\.org\.' flat)
	flat_calls --children | diff flat -
	tree_calls | diff flat -
	timed_calls >timed
	has_stated_calls <timed
	comm -13 flat timed | diff /dev/null -
	callgrind_calls | has_stated_calls
	decode report --tree --json --top 1 |
		jq -e '.quality.stack_repairs | .stray_returns + .presumptions + .unwinds + .switches == 0'
}

# has_part PATTERN: such a function ran
has_part() {
	decode report --json | jq -e --arg name "$1" 'any(.events[0].rows[]; .symbol | test($name))'
}

# Prints the folded stacks of checkpoint() from main() on.
folded() {
	decode export -f folded | sed -nE 's/^program;(.*;main;)?(.*checkpoint) [0-9]+$/\2/p' | sort
}

# ./case is a trace of exceptions.cc, split into parts. Only the outermost descend() catches.
exceptions_are_caught_rightly() {
	folded | sed -E 's/[a-z_]+\.[^;]*;//g' | sort -u |
		diff - <(printf '%s\n' checkpoint 'clean_up_and_rethrow;checkpoint' 'descend;checkpoint')
}
