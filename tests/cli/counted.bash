# For tests that compile programs/counted.c and trace it.
COUNTED=$ROOT/tests/cli/programs/counted.c

# trace_program NAME [ARGUMENTS]: makes ./perf.data and ./symfs from a run of ./NAME, whose output is
# ./printed.
# The trace has interrupts, migrations and many PSBs, which all cut blocks short.
trace_program() {
	qemu-x86_64 -cpu max -plugin "$BUILD/tests/ptgen/ptlog.so,out=$1.log" "$PWD/$1" "${@:2}" >printed
	ASAN_OPTIONS=detect_leaks=0 "$BUILD/tests/ptgen/ptgen" --out . --cpus 2 --slice 5 --irq 2 \
		--psb-period 0 "$1.log"
}

# trace_counted COMPILER [FLAGS...]: makes ./counted, and traces it.
trace_counted() {
	"$@" -g -o counted "$COUNTED"
	trace_program counted
}

# The number of the one line of the source that holds this text.
line_of() {
	grep -nF -- "$1" "$COUNTED" | cut -d: -f1
}

# "LINE COUNT" for each line whose comment says how often it runs.
stated_counts() {
	grep -n '' "$COUNTED" | sed -nE 's|^([0-9]+):.*/\* ([0-9]+) \*/$|\1 \2|p'
}

# address_of BINARY SYMBOL: in hexadecimal, with no prefix.
address_of() {
	nm "$1" | awk -v name="$2" '$3 == name { sub(/^0+/, "", $1); print $1 }'
}

# time_of_a_call FUNCTION N: when its Nth call returned, in seconds.
time_of_a_call() {
	ptdecode script --itrace=r --symbols "$1" --ns -F time | sed -n "$2s/[ :]//gp"
}

# sample_counted ITRACE: has perf turn the trace into sampled.data, which holds samples alone.
sample_counted() {
	perf --buildid-dir "$PWD/ids" inject --itrace="$1" --strip -i perf.data -o sampled.data
}

# share_counted COMPILER [FLAGS...]: for setup_file. Tests then begin with `use_counted`.
share_counted() {
	cd "$BATS_FILE_TMPDIR" && trace_counted "$@"
}

use_counted() {
	ln -s "$BATS_FILE_TMPDIR"/{counted,perf.data} .
}
