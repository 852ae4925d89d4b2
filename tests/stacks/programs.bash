# Builds, traces and decodes the programs of tests/stacks/programs.
PTGEN=$BUILD/tests/ptgen

setup_file() {
	[[ $(uname -m) == x86_64 ]] || skip "the generator needs x86-64"
}

# build NAME COMPILER FLAGS...: makes ./program
build() {
	local source=("$ROOT/tests/stacks/programs/$1".c*)
	shift
	[[ ${source[0]} != *.cc ]] || set -- "$@" -lstdc++
	"$1" -o program "${source[0]}" -Wl,-z,lazy "${@:2}"
}

# log PLUGIN_OPTIONS [ARGUMENT]: runs ./program under qemu
log() {
	rm -f log*
	env -i "$(command -v qemu-x86_64)" -cpu max -seed 1 -plugin "$PTGEN/ptlog.so,${1}out=log" \
		"$PWD/program" "${@:2}"
}

# generate PTGEN_OPTIONS...: makes ./case of the log
generate() {
	rm -rf case
	ASAN_OPTIONS=detect_leaks=0 "$PTGEN/ptgen" --out case --cpus 2 --slice 10 --irq 5 \
		--psb-period 0 "$@" log >/dev/null
}

decode() {
	ptdecode "$@" --quiet --symfs case/symfs case/perf.data
}

# Prints the stacks at checkpoint() from main() on, with each link but a call.
stacks() {
	decode report --tree --json --symbols checkpoint | jq -r '
		foreach .events[0].nodes[] as $node ([]; .[:$node.depth] + [$node];
			select($node.symbol == "checkpoint"))
		| map((.link | if . == "call" then "" else . + ":" end) + .symbol)
		| join(" ") | sub(".* main "; "main ")'
}

stacks_are_true() {
	decode report --tree --json --symbols checkpoint >tree.json
	"$ROOT/tests/stacks/compare.py" case/stacks.jsonl <tree.json
	jq -e '.quality.stack_repairs.stray_returns == 0' tree.json
}

# check NAME COMPILER FLAGS...: with the kernel traced, and without
check() {
	echo "$*"
	build "$@"
	log stacks=on,
	generate --checkpoint checkpoint --kernel "$PTGEN/vmlinux"
	stacks_are_true
	generate --checkpoint checkpoint
	stacks_are_true
}
