# Loaded by every bats file: puts the program on the PATH and gives each test a folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILD=${BUILD:-$ROOT/build}
# $VARIANT is the folder of another build of the program.
# The tests are written for the distribution's tools, and pyenv takes 0.1 s to start each Python.
PATH=${VARIANT:-$BUILD}:/usr/bin:$PATH
export ROOT BUILD LC_ALL=C.UTF-8 TERM=xterm
unset NO_COLOR PAGER
# Distributions set this, and perf and binutils would then ask a server for debug files.
unset DEBUGINFOD_URLS
# So no pipe may end in a reader that leaves early: tests/lint-bats looks for those.
set -o pipefail

FAILURES=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}.failures

# The shell drops the status of $(...) and <(...), so this notes each failure for teardown(). One
# that is expected needs `run`, or `env ptdecode`, which also gives $! the program's own pid.
ptdecode() {
	local status=0
	command ptdecode "$@" || status=$?
	case "$status ${FUNCNAME[*]}" in
	0\ * | [123]\ *\ run\ *) ;;
	141\ *) ;; # SIGPIPE: the reader had seen enough
	*) echo "ptdecode $*: exit status $status" >>"$FAILURES" ;;
	esac
	return $status
}

# jq 1.6 takes no input at all for true.
jq() {
	if [[ $1 == -e ]]; then
		command jq "$@" | grep ''
	else
		command jq "$@"
	fi
}

# On a busy machine, perf loses records in about one recording of fifty, even with room in its buffer.
has_lossy_recording() {
	local file
	for file in "$BATS_TEST_TMPDIR"/*.data; do
		[[ ! -p $file && $(perf report --stats -i "$file" 2>&1) =~ LOST|THROTTLE ]] && return 0
	done
	return 1
}

# Every teardown() ends in this. A test that has failed on a lossy recording gets another try.
finish_test() {
	local failures=''
	[[ ! -e $FAILURES ]] || { failures=$(<"$FAILURES") && rm "$FAILURES" && echo "$failures"; }
	if [[ $failures || ! $BATS_TEST_COMPLETED ]] && has_lossy_recording; then
		echo "# perf lost records in try $BATS_TEST_TRY_NUMBER of: $BATS_TEST_DESCRIPTION" >&3
		# shellcheck disable=SC2034 # bats reads it
		BATS_TEST_RETRIES=8
		sleep $((BATS_TEST_TRY_NUMBER - 1)) # such losses come in spells
	fi
	[[ ! $failures ]]
}

teardown() {
	finish_test
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# Without -i, perf reads standard input if that is a pipe, as it is when tests run in parallel.
	exec </dev/null
	# Keeps both ptdecode and perf away from the user's build-id cache.
	export HOME=$BATS_TEST_TMPDIR
}

# Builds perf.data, symfs/ and raw/ in the current folder, from the scenario on standard input.
scenario() {
	"$ROOT/tests/scenario/generate" - .
}

# Builds perf.data from the description of events and samples on standard input; see sampled.py.
sampled() {
	"$ROOT/tests/scenario/sampled.py" >perf.data
}

# Builds ./app: `first`, `second` and `third` at 0x401000, 0x401100 and 0x401200, `table` at
# 0x402000, and `counters` in .bss from 0x402100 to 0x404100. APP_MAPS maps it for `sampled`.
build_app() {
	clang --target=x86_64-linux-gnu -nostdlib -fuse-ld=lld -static -x assembler -o app - \
		-Wl,-e,first,--build-id,-z,separate-loadable-segments,-Ttext=0x401000,-Tdata=0x402000 \
		-Wl,-Tbss=0x402100 <<-'EOF'
			.macro define name, kind, size
			.globl \name; .type \name, \kind; \name: .skip \size; .size \name, \size
			.endm
			.text; define first, @function, 256; define second, @function, 256
			define third, @function, 256
			.data; define table, @object, 256
			.bss; define counters, @object, 8192
		EOF
	export APP_MAPS="map $PWD/app start=0x401000 size=0x1000 offset=0x1000
		map $PWD/app start=0x402000 size=0x1000 offset=0x2000 prot=3
		map //anon start=0x403000 size=0x2000 prot=3"
}

# json_is FILTER EXPECTED: what `jq -c FILTER` makes of standard input
json_is() {
	jq -c "$1" | diff - <(echo "$2")
}
