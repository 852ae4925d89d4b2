#!/usr/bin/env bats
# Stripped Go programs, beside what nm and Go's addr2line find before they are stripped.
load ../cli/common

# One for each version of the table.
COMPILERS=("$BUILD/clients/go-1.16/bin/go" /usr/bin/go "$BUILD/clients/conda/bin/go")

export GOCACHE=$BUILD/clients/go-cache

ask() {
	sed 's/$/ app/' | "$BUILD/tests/image/symbolize" "$1"
}

# same_when_stripped GO FLAG...
same_when_stripped() {
	CC=gcc CGO_ENABLED=1 GO111MODULE=off "$1" build -o whole "${@:2}" app.go
	strip whole -o app
	nm -nS whole | awk 'NF == 4 && $3 ~ /[tT]/ && $4 ~ /^(main|runtime)\./' >functions
	grep ' main.work$' functions
	awk '{ sub(/\.abi0$/, "", $4); print $4 "+0x0" }' functions |
		diff - <(cut -d' ' -f1 functions | ask function-at-address)
}

write_program() {
	cat >app.go <<-'EOF'
		package main
		var sink int
		func add(i int) { sink += i * i }
		//go:noinline
		func work(n int) { for i := 0; i < n; i++ { add(i) } }
		func main() { work(200000000) }
	EOF
}

@test "functions and lines are those of Go's own tools" {
	write_program
	for go in "${COMPILERS[@]}"; do
		same_when_stripped "$go"
		while read -r start size _; do
			printf '%x\n' $((0x$start + 0x$size / 2))
		done <functions >middles
		"$go" tool addr2line whole <middles | sed -n 'n;p' >theirs
		ask source-at-address <middles | sed -n 'n;p' | diff theirs -
	done
}

@test "position-independent and externally linked programs have their names" {
	write_program
	same_when_stripped /usr/bin/go -buildmode=pie
	for go in "${COMPILERS[@]}"; do
		same_when_stripped "$go" -buildmode=pie -ldflags='-linkmode=external -extldflags=-fuse-ld=lld'
	done
}

@test "a program linked with -s -w is reported by function and line" {
	write_program
	GO111MODULE=off /usr/bin/go build -ldflags='-s -w' -o app app.go
	perf record -q -e cpu-clock:u ./app
	ptdecode report --json | jq -e '.events[0].rows[0].symbol == "main.work"'
	ptdecode script -F ip,sym | grep -c ' main.work$'
	ptdecode annotate -S main.work | grep -F 'func add(i int)'
}
