# For the tests of which files are believed. They make real recordings, of programs that they build.
# shellcheck disable=SC2154

# The times of files are coarse, so it waits until what follows is clearly later.
record() {
	perf record -q --no-bpf-event -e cpu-clock:u -c 100000 -o perf.data "$@" &&
		sleep 0.05
}

# outlast_drift SECONDS: waits that long, and for what ptdecode allows clocks to drift since boot
outlast_drift() {
	sleep "$(awk -v more="$1" '{ print $1 / 100000 + more }' /proc/uptime)"
}

# names OPTION...: the functions that have a tenth of the samples or more, in alphabetical order
names() {
	ptdecode report -q --json --percent-limit 10 "$@" | jq -r '[.events[].rows[].symbol] | unique | join(",")'
}

# is_believed NAMES OPTION...
is_believed() {
	diff <(echo "$1") <(names "${@:2}")
	ptdecode report --strict "${@:2}"
}

# is_doubted NAMES MISFIT OPTION...: for a file that is refused, and for one that is marked
is_doubted() {
	diff <(echo "$1") <(names "${@:3}")
	run -3 ptdecode report --strict "${@:3}"
	run -3 --separate-stderr ptdecode check --json "${@:3}"
	jq -e --arg misfit "$2" 'any(.binaries[]; .misfit == $misfit) and (.quality.has_binaries | not)' <<<"$output"
}

# Makes perf.data look as if another machine, with another kernel, had recorded it.
as_if_from_elsewhere() {
	python3 - <<-'EOF'
		import os
		data, host = open("perf.data", "rb").read(), os.uname()
		for name in host.nodename, host.release:
		    padded = name.encode().ljust((len(name) + 64) // 64 * 64, b"\0")
		    field = len(padded).to_bytes(4, "little") + padded
		    assert field in data
		    data = data.replace(field, field[:4] + b"_" + field[5:])
		notes = open("/sys/kernel/notes", "rb").read()
		if (at := notes.find(b"\3\0\0\0GNU\0")) >= 0:
		    data = data.replace(notes[at + 8:at + 28], b"\1" * 20)
		open("perf.data", "wb").write(data)
	EOF
}
