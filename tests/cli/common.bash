# Loaded by every bats file: puts the program on the PATH and gives each test a folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILD=${BUILD:-$ROOT/build}
PATH=$BUILD:$PATH
export ROOT BUILD LC_ALL=C.UTF-8

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# Keeps both ptdecode and perf away from the user's build-id cache.
	export HOME=$BATS_TEST_TMPDIR
}

# Builds perf.data, symfs/ and raw/ in the current folder, from the scenario on standard input.
scenario() {
	"$ROOT/tests/scenario/generate" - .
}
