#!/usr/bin/env bats
# Where diff says that a change enters, in a program that has the answers planted in it.
# shellcheck disable=SC2154
load common
load schemas

SOURCE=$ROOT/tests/cli/programs/changed.c

# trace NAME PROGRAM...: NAME.data is a bundle
trace() {
	qemu-x86_64 -cpu max -plugin "$BUILD/tests/ptgen/ptlog.so,out=log" "${@:2}"
	"$BUILD/tests/ptgen/ptgen" --out "$1" log >/dev/null
	ptdecode pack -q --symfs "$1/symfs" "$1/perf.data" -o "$1.data"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O1 -g -static "$SOURCE" -o app-1
	gcc -O1 -g -static -DNEW "$SOURCE" -o app-2
	trace old ./app-1
	trace new ./app-2
	trace busy ./app-1 twice
	ptdecode report --tree --json old.data -o old.json
}

setup() {
	cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR"/*.{data,json} .
}

at() {
	echo "changed.c:$(grep -n "/\* $1 \*/" "$SOURCE" | cut -d: -f1)"
}

# The sentences of the changes that account for 4,000 instructions or more, sorted.
sentences() {
	ptdecode diff --json "$@" | jq -r '.events[0].changes[] | select(.change | fabs >= 4000).text' | sort
}

@test "each planted change is named at its line, and nothing else is" {
	diff <(sentences old.data new.data) - <<-EOF
		backend (inlined in handle) now calls snprintf, at $(at 'new call')
		handle calls parse more often, at $(at 'more calls')
		reply spends more in snprintf, at $(at dearer)
		score grew in its own code, at $(at 'longer loop')
	EOF
	diff <(sentences new.data old.data) - <<-EOF
		backend (inlined in handle) no longer calls snprintf, at the old $(at 'new call')
		handle calls parse less often, at the old $(at 'more calls')
		reply spends less in snprintf, at $(at dearer)
		score shrank in its own code, at the old $(at 'longer loop')
	EOF
}

@test "more requests are one change, however deep their cost lies" {
	[ "$(sentences old.data busy.data)" = "main calls handle more often, at $(at requests)" ]
	run -0 ptdecode diff old.data busy.data
	[[ $output == *'main calls handle more often'*'from 50 to 100 calls'* ]]
}

@test "the changes add up to the growth, and are the same for any number of workers" {
	ptdecode diff --json --tree old.data new.data >one
	jq -e '.events[0] | ([.changes[].change] | add) / .change | . > 0.98 and . < 1.02' one
	ptdecode diff --json --tree -j3 --chunk-size 512 old.data new.data | cmp - one
}

@test "whatever the trees, the paths hold all the cost, and the changes all but their small ones" {
	"$ROOT/tests/cli/random_trees.py" 200
	ptdecode diff --json --tree old new | jq -s -e 'length == 200 and all(.[].events[0];
		[.changes[], .moves[] | .change] as $amounts |
		([.nodes[].old_self] | add) == .old and ([.nodes[] | select(.depth == 0).new] | add) == .new and
		(($amounts | add // 0) - .change | fabs) <= 5 + ($amounts | map(fabs) | max // 0) / 20)'
	ptdecode diff --json new new | jq -s -e 'all(.[].events[0]; .changes + .moves == [])'
}

@test "the tree tells more calls from dearer calls" {
	run -0 ptdecode diff --tree old.data new.data
	grep -E '\+100.00% +\+100.00% +\+0.00% .*-parse$' <<<"$output"
	grep -E '^[^%]*% +\+[0-9.]+% [ |`]*-reply$' <<<"$output"
}

@test "a saved tree is a side, and a flat report says what it lacks" {
	sentences old.json new.data >found
	grep -x "backend (inlined in handle) now calls snprintf, at $(at 'new call')" found
	grep -x 'score grew in its own code' found
	ptdecode report --json old.data >flat
	run -0 ptdecode diff flat new.data
	[[ $output == *"Hint: flat has no call stacks"*"'report --tree --json'"* ]]
	run -0 ptdecode diff --flat old.data new.data
	[[ $output != *'now calls'* && $output != *Hint* ]]
}

@test "a name selects the same in a saved tree as in a recording" {
	for old in old.data old.json; do
		[ "$(sentences --symbols 'rep*y' --fail-above 1000 $old new.data)" = \
			"reply spends more in snprintf, at $(at dearer)" ]
	done
}

@test "no sentence is cut at 60 columns, and Markdown has them too" {
	script -qec 'stty cols 60; NO_COLOR=1 ptdecode diff --no-pager old.data new.data' /dev/null >screen
	grep -A1 'now calls snprintf,' screen | grep "at $(at 'new call')"
	run -0 ptdecode diff --markdown old.data new.data
	[[ $output == *"** \`handle calls parse more often, at $(at 'more calls')\`: from 100 to 200 calls"* ]]
}

@test "the library gives the same changes and paths" {
	ptdecode diff --json --tree old.data new.data >expected
	PYTHONPATH=$ROOT/tests/library python3 -B - <<-'EOF'
		import json, pathlib, ptd
		old, new = (ptd.Query(ptd.Recording(pathlib.Path(name))) for name in ("old.data", "new.data"))
		event = json.load(open("expected"))["events"][0]
		changes, paths = new.diff(old), new.diff_paths(old)
		assert [(each["text"], each["amount"]) for each in changes] == \
		    [(each["text"], each["change"]) for each in event["changes"] + event["moves"]]
		assert [(each["name"], each["depth"], each["costs"]["new_cost"]) for each in paths] == \
		    [(each["name"], each["depth"], each["new"]) for each in event["nodes"]]
		assert all(paths[each["path"] - 1]["name"] == each["function"] for each in changes)
		assert new.diff(new) == []
		half = ptd.Query(old.recording, time="0%-50%")
		assert sum(each["old_self"] for each in old.diff_paths(half)) == \
		    sum(row["self"] for row in half.profile()) < event["old"]
	EOF
}

# bats test_tags=slow
@test "the JSON of changes, paths and folders fits the schema" {
	mkdir a b
	cp old.json a
	cp old.json a/alone.json
	cp new.data b/old.data
	collect diff diff --tree a b
	all_valid
}
