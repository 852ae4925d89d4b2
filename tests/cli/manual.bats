#!/usr/bin/env bats
# The commands in the manual must print what it shows.
load common

# follow PAGE: runs the commands of its `console` blocks in one shell, and compares what they print.
follow() {
	cp -a "$ROOT/testdata" .
	awk '/^```/ { inside = $0 == "```console"; next } inside' "$1" >shown
	grep '^\$ ' shown | while read -r line; do
		printf 'echo %q\n%s\n' "$line" "${line#\$ }"
	done >commands
	diff -u --ignore-trailing-space shown <(bash commands 2>&1)
}

@test "the tutorial and the other pages show what their commands print" {
	grep -lx '```console' "$ROOT"/man/*.md >pages
	grep tutorial pages
	while read -r page; do
		(cd "$(mktemp -d -p .)" && follow "$page" </dev/null)
	done <pages
}

@test "a wrong figure in the tutorial is noticed" {
	sed 's/92,760/92,761/' "$ROOT/man/ptdecode-tutorial.7.md" >wrong.md
	run -1 follow wrong.md
	[[ $output == *$'\n-'*92,761* ]]
}
