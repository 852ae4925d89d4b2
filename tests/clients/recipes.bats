#!/usr/bin/env bats
# The recipes of ptdecode-export(1), run as they are written.
load ../cli/common
load ../cli/counted

PATH=/usr/lib/llvm-14/bin:/usr/lib/llvm-19/bin:$PATH

# Stands in for `perf record ... -- ./app`.
perf() {
	trace_program app
}

# follow TEXT: runs the block of commands that holds the text, with ./app.c and ./app at hand.
follow() {
	cp "$COUNTED" app.c
	cc -g -o app app.c
	awk -v RS= -v text="$1" '/^    / && index($0, text)' "$ROOT/man/ptdecode-export.1.md" >recipe
	[[ -s recipe ]]
	# shellcheck disable=SC1091
	source ./recipe >said
}

@test "the recipe for pprof" {
	follow 'go tool pprof'
	grep -E '^ROUTINE =* main in .*app.c' said
}

@test "the recipe for callgrind" {
	follow 'callgrind_annotate --'
	grep -F 'app.c:twice (2,000x)' said
}

@test "the recipe for coverage" {
	follow 'genhtml --'
	grep -F '(6 of 7 functions)' said
}

@test "the recipe for clang" {
	follow 'llvm-profgen --'
	llvm-profdata show --sample --function=twice app.prof | grep -F ', 2000, '
	./app | cmp - printed
}

@test "the recipe for BOLT" {
	follow 'llvm-bolt app'
	./app.fast | cmp - printed
}

@test "the recipe for AutoFDO" {
	follow 'create_llvm_prof --'
	grep -E '^twice:[0-9]+:2000$' app.prof
	./app | cmp - printed
}
