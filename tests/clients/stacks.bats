# Calls and stacks of programs that BOLT, Go and OCaml have made.
load ../cli/common
load ../stacks/programs
load ../stacks/calls

# bolt OPTIONS...: splits ./program, in which every function has run a little
bolt() {
	mv program whole
	(echo no_lbr && nm whole | awk '$2 == "T" { print 1, $3, 0, 1 }') >profile
	/usr/lib/llvm-19/bin/llvm-bolt whole -o program --data profile --lite=0 --split-functions "$@" >/dev/null
	log ''
	generate
}

@test "the parts that BOLT splits off are not called" {
	build calls gcc -O2 -fno-builtin -no-pie -Wl,-q
	bolt --split-strategy=all
	has_part '^main\.cold\.[0-9]+$'
	calls_are_as_stated
}

@test "an exception lands in a part that BOLT has made" {
	build exceptions clang -O2 -no-pie -Wl,-q
	bolt --split-strategy=all --split-eh
	has_part '^descend\.cold'
	exceptions_are_caught_rightly
}

@test "goroutines keep their callers across switches, the growth of a stack and a panic" {
	go build -p 1 -o program "$ROOT/tests/stacks/programs/goroutines.go"
	# The generator refuses a run whose exit cuts off another thread.
	for _ in 1 2 3; do
		rm -f log*
		GOMAXPROCS=1 GOGC=off GODEBUG=asyncpreemptoff=1 \
			qemu-x86_64 -cpu max -plugin "$PTGEN/ptlog.so,out=log" "$PWD/program"
		generate && break
	done
	# A goroutine that has moved to another thread lacks its outer callers, or has them inferred.
	decode export -f folded | sed -nE 's/.*;(main\.[a-z]+);main\.checkpoint .*/\1/p' | sort -u |
		diff - <(printf 'main.%s\n' cold deep ping pong)
	decode export -f folded >stacks
	run -1 grep -E 'main\.p[io]ng;.*main\.(deep|cold|p[io]ng)|runtime\.(gopark|mcall|gopanic);.*checkpoint' stacks
	flat_calls | grep -E '^main\.(checkpoint|cold|deep) ' | diff - <(printf 'main.%s\n' 'checkpoint 102' 'cold 1' 'deep 21')
}

@test "OCaml's raise marks the frames that it may have left" {
	local flags
	cp "$ROOT/tests/stacks/programs/handlers.ml" .
	for flags in -g -O2; do
		ocamlopt "$flags" handlers.ml -o program 2>/dev/null
		log ''
		generate
		decode export -f folded | grep -o '__entry;.*checkpoint' | sed -E 's/camlHandlers__//g; s/_[0-9]+//g' |
			diff - <(echo "__entry;walk$(printf ';walk_[inferred]%.0s' 1 2 3 4 5);checkpoint")
	done
}
