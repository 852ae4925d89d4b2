# Call stacks with inlined functions and source lines, against what the source says.
load ../cli/common
load ../cli/counted

# shellcheck disable=SC2034 # the helpers of counted.bash trace this
COUNTED=$ROOT/tests/stacks/programs/inlined.c

setup_file() {
	[[ $(uname -m) == x86_64 ]] || skip "the generator needs x86-64"
	share_counted gcc -O1
	sample_counted i37ig16
}

# on FILE OPTIONS...
on() {
	ptdecode report --quiet --symfs "$BATS_FILE_TMPDIR/symfs" "$BATS_FILE_TMPDIR/$1" "${@:2}"
}

# Prints "CALLS PATH" for each node of leaf(), from main() on. An inlined frame is in brackets.
paths_to_leaf() {
	on "$@" --tree --json | jq -r '
		foreach .events[-1].nodes[] as $node ([]; .[:$node.depth] + [$node];
			select($node.symbol == "leaf" and $node.calls != 0))
		| "\(.[-1].calls) " + (.[map(.symbol) | index("main"):-1]
			| map((if .inlined then "[\(.symbol)]" else .symbol end) +
				(.srcline // "" | sub(".*:"; ":"))) | join(" "))' | sort
}

@test "inlined functions are frames of the tree, for a trace and for samples" {
	paths_to_leaf perf.data --inline >found
	printf '%s\n' '100 main' '100 main [outer] [inner]' '200 main other [inner]' | diff - found
	paths_to_leaf sampled.data --inline | grep main | uniq | diff - <(sed 's/^[0-9]*/null/' found)
}

@test "what a frame called lies under the line of the call" {
	paths_to_leaf perf.data --inline --sort symbol,srcline >found
	grep -Fx "100 main:$(line_of directly)" found
	grep -Fx "100 main:$(line_of 'from main') [outer]:$(line_of 'from outer') [inner]:$(line_of 'from inner')" found
	paths_to_leaf perf.data --sort srcline | grep -Fx "100 main:$(line_of 'from inner')"
	on perf.data --tree --inline --sort srcline | grep -E "inlined.c:$(line_of 'from outer') .*-outer \(inlined\)$"
}

@test "--children keeps the flat report's counts, and adds what an inlined function called" {
	local file options rows='[.events[].rows[] | select(.self > 0) | [.dso, .symbol, .inlined, .srcline, .self]] | sort'
	for file in perf.data sampled.data; do
		for options in --inline '--sort srcline' '--inline --sort dso,symbol,srcline' '--inline --symbols inner'; do
			# shellcheck disable=SC2086 # several options
			diff <(on "$file" --json $options | jq -c "$rows") <(on "$file" --json --children $options | jq -c "$rows")
		done
	done
	# Three of each four calls of leaf() are inner()'s.
	on perf.data --json --children --inline | jq -e '.events[0].rows | INDEX(.symbol) |
		.inner.inclusive == .inner.self + .leaf.self * 3 / 4 and .leaf.calls == 400 and .leaf.self_ns > 0'
}

@test "the copies of an inlined function are one function to look from" {
	on perf.data --json --inline --callers inner |
		json_is '[.events[0].nodes[] | select(.depth < 2) | [.depth, .symbol]]' '[[0,"inner"],[1,"other"],[1,"outer"]]'
	on perf.data --json --inline --callees inner |
		json_is '[.events[0].nodes[] | [.depth, .symbol, .calls]]' '[[0,"inner",0],[1,"leaf",300]]'
	on perf.data --json --inline --tree --symbols outer |
		jq -e '.events[0] | .total > 0 and .nodes[-1].symbol == "outer" and .nodes[-1].self == .total'
}

@test "the result is the same for any workers and chunks" {
	cmp <(on perf.data --json --tree --inline --sort srcline -j1) \
		<(on perf.data --json --tree --inline --sort srcline -j3 --chunk-size 1)
}

@test "two calls from one function to another are told apart by their sites" {
	local file sites
	sites=$(objdump -d --disassemble=main "$BATS_FILE_TMPDIR/counted" | awk '/call.*<leaf>/ { print $1 }' | tr -d : | xargs)
	[[ $sites == *' '* ]]
	for file in perf.data sampled.data; do
		ptdecode export --quiet --format callgrind --symfs "$BATS_FILE_TMPDIR/symfs" "$BATS_FILE_TMPDIR/$file" |
			awk '/^c?fn=/ { id = substr($1, index($1, "(")); if (NF > 1) name[id] = $2 }
				/^fn=/ { caller = name[id] }
				/^calls=/ && caller == "main" && name[id] == "leaf" { getline; print $1 }' >found
		# A site is any byte of the call instruction.
		[[ $(while read -r site; do printf '%x\n' $((site - 4)); done <found | sort | xargs) == "$sites" ]]
	done
}
