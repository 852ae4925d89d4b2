#!/usr/bin/env bats
# Instructions, their tasks and the verdict of `check`, beside what qemu saw run.
load common

LOSING_DATA=(lossy overflow "${SNAPSHOTS[@]}")
# perf keeps no vdso for a recording that it compresses.
LACKING_CODE=(compressed insmod no-kcore seccomp)
LACKING_TIMES=(user-tsc-only)

# Leaves the line of `verify` for each case.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cases_but | xargs -P "$(nproc)" -I{} sh -c '"$@" >{}; true' - \
		"$ROOT/tests/ptvm/verify" ptdecode "$RECORDINGS" {}
}

# verified CASE PATTERN
verified() {
	cat "$BATS_FILE_TMPDIR/$1"
	grep -qE "$2" "$BATS_FILE_TMPDIR/$1"
}

is_exact() {
	verified "$1" 'truth [1-9].* missing 0 extra 0 wrong-task 0$'
}

invents_nothing() {
	verified "$1" 'decoded [1-9].* extra 0 '
}

check_is_right() {
	local expected=0
	is_exact "$1" && [[ " ${LOSING_DATA[*]} " != *" $1 "* ]] || expected=3
	run "-$expected" decode check "$1" || { echo "$output" && false; }
}

# compared CPU:TID:ADDRESS... -- CPU:TID:ADDRESS|gap...
compared() {
	local all=$*
	"$BUILD/kernel/compare" <(xargs -n1 <<<"${all% -- *}" | tr : ' ') <(xargs -n1 <<<"${all#* -- }" |
		sed -E 's/(.*):(.*):(.*)/\2 [00\1] instructions: \3/; s/gap/trace error cpu 0 tid 1/') |
		cut -d' ' -f5-
}

@test "the comparison sees what is out of order, repeated or in another task" {
	[[ $(compared 0:1:{a,b,c} -- 0:1:a gap 0:1:c) == 'missing 1 extra 0 wrong-task 0' ]]
	[[ $(compared 0:1:{a,b,c} -- 0:1:{a,c}) == 'missing 3 extra 2 wrong-task 0' ]]
	[[ $(compared 0:1:{a,b,c} -- 0:1:{a,b} gap 0:1:b) == 'missing 1 extra 1 wrong-task 0' ]]
	[[ $(compared 0:{1,2}:a -- 0:{2,1}:a) == 'missing 0 extra 0 wrong-task 2' ]]
	[[ $(compared 0:1:a 1:1:b -- 1:1:a 0:1:b) == 'missing 2 extra 2 wrong-task 0' ]]
}

@test "a whole trace whose code was recorded gives exactly what ran, in each task" {
	holds_for_all_but is_exact "${LOSING_DATA[@]}" "${LACKING_CODE[@]}" "${LACKING_TIMES[@]}"
}

@test "no instruction is counted that did not run" {
	# script prints no line for the hole between two snapshots, so record.bats takes each by itself.
	holds_for_all_but invents_nothing record-trigger-attach{,-as-user}
}

admits_wrong_tasks() {
	verified "$1" 'wrong-task 0$' || decode report "$1" --json | jq -e '.quality.guessed_tasks > 0'
}

@test "where an instruction goes to the wrong task, a guess is counted" {
	holds_for_all_but admits_wrong_tasks
}

@test "what a snapshot keeps is in the right tasks, and passes check" {
	needs snapshot
	verified snapshot ' extra 0 wrong-task 0$'
	decode check snapshot
}

@test "check passes exactly the recordings that decode to the truth" {
	holds_for_all_but check_is_right "${SNAPSHOTS[@]}"
}
