#!/usr/bin/env bats
# What `ptdecode record` made in the guest. truth.bats compares its instructions too.
load common

# holds_for PATTERN FUNCTION: for the cases of ptdecode record that match.
holds_for() {
	local others
	mapfile -t others < <(cases_but '' | grep -vxE "record-$1(-as-user)?")
	holds_for_all_but "$2" '' "${others[@]}"
}

line_in() {
	grep -nF -- "$2" "$ROOT/tests/ptvm/programs/$1" | cut -d: -f1
}

passes_check() {
	decode check "$1"
}

@test "check passes each of them" {
	holds_for '.*' passes_check
}

opens_at_the_trigger() {
	decode tail "$1" --json | jq -e --argjson line "$(line_in overdue.c '/* overdue */')" '.threads[0] |
		.triggered and [.stack[:2][].symbol] == ["on_timeout", "serve"] and .stack[1].source[0].line == $line' &&
		decode report "$1" --json --top all | jq -e '[.events[].rows[]] | group_by(.symbol) | INDEX(.[0].symbol) |
			.retry[0].calls == .on_timeout[1].samples and .serve[0].calls > 100'
}

@test "a trigger's snapshot has the marked call, and the work before it" {
	holds_for 'trigger(-attach)?' opens_at_the_trigger
}

has_both_calls() {
	local times window
	mapfile -t times < <(decode script "$1" --no-itrace --symbols on_timeout -F time | tr -d ' :')
	((${#times[@]} == 2)) || return
	# After the first call, the program sleeps for twice as long as this.
	local between
	between=$(jq -n "${times[0]} + 0.1" | xargs printf %.6f)
	for window in ",$between" "$between,"; do
		{ WINDOW=$window "$ROOT/tests/ptvm/verify" ptdecode "$RECORDINGS" "$1" || true; } |
			grep 'decoded [1-9].* extra 0 wrong-task 0' || return
	done
}

@test "two snapshots have both calls, and each has only what ran" {
	holds_for trigger-attach has_both_calls
}

names_the_fault() {
	decode tail "$1" | grep " at dying.c:$(line_in dying.c 'return node->value'), in value_of"
}

@test "after --last, tail names the line that faulted" {
	holds_for last names_the_fault
}

opens_at_abort() {
	decode tail "$1" --json | jq -e '.threads[0] | .triggered and .stack[0].symbol == "abort"'
}

@test "a call right before the program's end gets its snapshot" {
	holds_for abort opens_at_abort
}
