#!/usr/bin/env bats
# The commands of ptdecode-tutorial(7) must print what the page shows.
load common

PAGE=$ROOT/man/ptdecode-tutorial.7.md

# follow PAGE: runs the commands of its `console` blocks in one shell, and compares what they print.
follow() {
	cp -a "$ROOT/testdata" .
	awk '/^```/ { inside = $0 == "```console"; next } inside' "$1" >shown
	grep '^\$ ' shown | while read -r line; do
		printf 'echo %q\n%s\n' "$line" "${line#\$ }"
	done >commands
	bash commands 2>&1 | diff -u shown -
}

@test "the tutorial shows what its commands print" {
	follow "$PAGE"
}

@test "a wrong figure in the tutorial is noticed" {
	sed 's/92,760/92,761/' "$PAGE" >wrong.md
	run -1 follow wrong.md
	[[ $output == *$'\n-'*92,761* ]]
}
