# For tests of $RECORDINGS, a folder that tests/ptvm/record wrote in one boot.
load ../cli/common

: "${RECORDINGS:?run make check-kernel, or name a folder of its recordings}"

# They are meant to keep only a part of what ran.
# shellcheck disable=SC2034
SNAPSHOTS=(snapshot dying-snapshot record-abort record-{last,trigger,trigger-attach}{,-as-user})

# cases_but NAME...: the other cases that were recorded.
cases_but() {
	basename -s .truth.zst "$RECORDINGS"/*.truth.zst | grep -vxFf <(printf '%s\n' "$@")
}

# needs CASE...: a boot may have recorded only a part of the cases.
needs() {
	local name
	for name; do
		[[ -e $RECORDINGS/$name ]] || skip "$name was not recorded"
	done
}

# decode COMMAND CASE [OPTION...]
decode() {
	ptdecode "$1" --buildid-dir "$RECORDINGS/.debug" --binary "$RECORDINGS/symfs/usr/local/bin" \
		"$RECORDINGS/$2" "${@:3}"
}

# holds_for_all_but FUNCTION CASE...: calls it with each other case, and names all that fail.
holds_for_all_but() {
	local name names failed=()
	names=$(cases_but "${@:2}") || skip "none of its cases was recorded"
	for name in $names; do
		"$1" "$name" || failed+=("$name")
	done
	echo "failed for: ${failed[*]}"
	((${#failed[@]} == 0))
}
