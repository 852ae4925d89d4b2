#!/usr/bin/env bats
# What diff and merge make of a binary that is probably not what ran.
# shellcheck disable=SC2154
load common
load trust

# build NAME: a program that spends its time in the function NAME
build() {
	gcc -O1 -xc - -o app <<-EOF
		volatile long sink;
		__attribute__((noinline)) void $1(void) { for (long i = 0; i < 20000000; i++) sink = i; }
		int main(void) { $1(); }
	EOF
}

@test "a binary that was refused fails a gate, and is named in a sum" {
	build first
	record -z ./app
	ptdecode report -q --json -o sound.json
	rm app
	build second
	ptdecode report -q --json -o refused.json
	for sides in 'perf.data perf.data' 'sound.json refused.json' 'refused.json sound.json'; do
		read -r old new <<<"$sides"
		run -1 ptdecode diff --fail-above 2% "$old" "$new"
		[[ $output == *'app is probably not what ran, so the gate would mean nothing'* ]]
	done
	run -0 ptdecode diff --fail-above 2% --allow-gaps perf.data perf.data
	run -0 ptdecode diff refused.json refused.json
	[[ $output == *'app is probably not what ran'* ]]
	run -3 ptdecode merge --strict sound.json refused.json
	[[ $output == *'/app, as the file that it found is probably not what ran'* ]]
}

@test "a name that is in doubt is matched with the plain one, and keeps its mark" {
	build work
	record ./app
	ptdecode report -q --json -o sound.json
	jq '(.events[].rows[] | select(.symbol == "work").symbol) = "work.part.0 [uncertain]"' sound.json >doubted.json
	for options in --json '--json --symbols=work'; do
		# shellcheck disable=SC2086
		ptdecode diff $options --fail-symbol-above 1% sound.json doubted.json |
			jq -e '[.events[].rows[] | select(.symbol | startswith("work")) | [.symbol, .old == .new, .new > 0]] ==
				[["work [uncertain]", true, true]]'
	done
}
