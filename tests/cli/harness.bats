#!/usr/bin/env bats
# The tests' own frame: what must fail does, and a skip is said.
load common

# suite BODY...: runs a file with a test for each
suite() {
	local body number=0
	{
		echo "load '$ROOT/tests/cli/common'"
		for body; do
			printf '@test "number %d" {\n%s\n}\n' $((++number)) "$body"
		done
	} >inner.bats
	env -i BUILD="$BUILD" CI="${IN_CI-}" PATH=/usr/bin:/bin "$ROOT/tests/run-bats" inner.bats 3>&-
}

# shellcheck disable=SC2016 # The inner tests expand these.
@test "a failure of ptdecode fails a test wherever it stands, unless run takes it" {
	run -1 suite 'ptdecode report absent | cat' '[[ -z $(ptdecode report absent) ]]' \
		'cmp <(ptdecode report absent) /dev/null' 'jq -e . </dev/null' 'run -1 ptdecode report absent'
	[[ $output == *$'\nok 5 '* && ${lines[-1]} == '1 passed, 4 failed, 0 skipped' ]]
}

@test "a skip is listed, and fails CI unless it is expected" {
	run -0 suite true 'skip "for a whim"'
	[[ $output == *'SKIPPED: number 2 # skip for a whim'* ]]
	IN_CI=true run -1 suite true 'skip "for a whim"' 'skip "PROGRAMS is not set"'
	[[ $output == *'FAILED: number 2 '* && ${lines[-1]} == '1 passed, 1 failed, 1 skipped' ]]
}

# shellcheck disable=SC2016
@test "a test that fails is tried again only if its recording has lost something" {
	run -1 suite 'printf "%s\n" "event cycles" sample "lost 3" | sampled; ((BATS_TEST_TRY_NUMBER > 1))' \
		'printf "%s\n" "event cycles" sample | sampled; ((BATS_TEST_TRY_NUMBER > 1))'
	[[ $output == *'perf lost records in try 1'*$'\nok 1 '*'not ok 2 '* ]]
}

@test "the linter finds each kind of doubtful check" {
	printf '%s\n' 'a | head' 'a | grep -Fq b' 'a && b' 'run ! a' 'a | grep b' 'a && return' 'a && b' >doubtful.bash
	run -1 "$ROOT/tests/lint-bats" doubtful.bash
	[[ $(cut -d: -f2 <<<"$output" | sort | xargs) == '1 2 3 4' ]]
}
