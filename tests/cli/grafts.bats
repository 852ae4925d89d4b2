# Call trees that workers have had a hand in, against those of one thread that follows every step.
load common

# grafts_are_true FOLDER ARGUMENT...
grafts_are_true() {
	local work words=("${@:2}" --quiet --symfs "$1/symfs" "$1/perf.data")
	"$BUILD/tests/stacks/ptdecode-ungrafted" "${words[@]}" -j1 >followed
	(($(wc -c <followed) > 1000))
	for work in -j1 '-j2 --chunk-size 1' '-j5 --chunk-size 10000'; do
		# shellcheck disable=SC2086 # options and their values
		ptdecode "${words[@]}" $work | cmp - followed
	done
}

@test "real programs" {
	local case
	for case in multi kernel-cyc kernel-damaged kernel-fork-exec overflow unwinding exceptions jit; do
		echo "$case"
		grafts_are_true "$BUILD/cases/$case" report --tree --json --top all
	done
}

@test "call sites, owners and filters" {
	grafts_are_true "$BUILD/cases/kernel" export --format callgrind
	grafts_are_true "$BUILD/cases/cyc" report --tree --json --top all --sort cpu,tid,symbol
	grafts_are_true "$BUILD/cases/overflow" report --tree --json --top all --time 20%-40%,60%-100% --cpu 1
}

@test "branches that do anything, in a thread that is on two CPUs at once" {
	local seed
	for seed in {1..6}; do
		echo "seed $seed"
		mkdir "$seed"
		"$ROOT/tests/stacks/wild.py" "$seed" | (cd "$seed" && scenario)
		grafts_are_true "$seed" report --tree --json --top all
	done
}
