# Call stacks of real programs, against the stack slots that qemu saw and against callgrind.
# bats file_tags=slow
load ../cli/common
load ../stacks/programs

COMPILERS=('gcc -O0' 'gcc -O2' 'clang -O0' 'clang -O2')

check_all_builds() {
	local compiler
	for compiler in "${COMPILERS[@]}"; do
		# shellcheck disable=SC2086 # a compiler and its flag
		check "$1" $compiler
	done
}

deepest() {
	decode report --tree --json | jq '[.events[0].nodes[].depth] | max'
}

# depth_stays NAME ROUNDS: ...is what it is after three
depth_stays() {
	build "$1" gcc -O2
	log '' 3
	generate
	local depth
	depth=$(deepest)
	log '' "$2"
	generate --slice 4000 --irq 1000 --psb-period 3
	[[ $(deepest) == "$depth" ]]
	decode report --json --children --symbols checkpoint |
		jq -e ".events[0].calls >= 10000 and .quality.stack_repairs.stray_returns == 0"
}

@test "recursion" {
	check_all_builds recursion
}

@test "tail calls are shown under their caller, and a cycle of them does not pile up" {
	check_all_builds tail_calls
	stacks >found
	grep -Fx 'main first tail_call:through_pointer tail_call:last checkpoint' found
	[[ $(grep ping found | sort) == $'main ping checkpoint\nmain ping tail_call:pong checkpoint' ]]
}

@test "PLT stubs and lazy binding give way to the function" {
	check_all_builds plt
	check plt gcc -O2 -fcf-protection -Wl,-z,ibtplt
	stacks >found
	grep -Fx 'main find tail_call:lfind compare checkpoint' found
	run -1 grep -E '@plt|resolve|0x[0-9a-f]+ lfind' found
}

@test "retpolines and return thunks give way to the function" {
	local level
	for level in -O0 -O2; do
		check thunks clang "$level" -mretpoline
		check thunks gcc "$level" -fcf-protection=none -mindirect-branch=thunk -mfunction-return=thunk
	done
	stacks >found
	grep -Fx 'main forward tail_call:target target checkpoint' found
	run -1 grep thunk found
	decode report --json --symbols __x86_return_thunk | jq -e '.events[0].total > 0'
}

@test "a cold part lies under its function" {
	check cold gcc -O2
	stacks | grep -Fx 'main work cold_part:work.cold complain checkpoint'
	check_all_builds cold
}

@test "functions that never return" {
	check_all_builds no_return
}

@test "signal handlers nest, return and jump out" {
	check_all_builds signals
	stacks | grep -E '^main provoke .* signal:on_outer .* signal:on_inner checkpoint$'
}

@test "longjmp" {
	check_all_builds longjmp
	check longjmp gcc -O2 -D_FORTIFY_SOURCE=2
	depth_stays longjmp 10000
}

@test "C++ exceptions" {
	check_all_builds exceptions
}

@test "C++ exceptions, by an unwinder that has no symbols" {
	local compiler
	for compiler in gcc clang; do
		build exceptions "$compiler" -O2 -static
		objcopy --wildcard --strip-symbol '_Unwind_*' program
		log stacks=on,
		generate --checkpoint checkpoint
		stacks_are_true
	done
}

@test "10,000 throws leave the depth as it was" {
	depth_stays exceptions 10000
}

@test "swapcontext" {
	check_all_builds coroutines
	check coroutines gcc -O2 -fcf-protection=none -mfunction-return=thunk
	check coroutines gcc -O2 -fcf-protection=none -mfunction-return=thunk-inline
	depth_stays coroutines 2000
}

@test "a recursion deeper than the limit is cut, and what follows it is right" {
	build recursion gcc -O2
	log '' 3000
	generate
	(($(deepest) < 4096))
	decode report --children --json | jq -e '.quality.stack_repairs.calls_too_deep > 0'
	decode latency --json --symbols even | jq '.functions[0] | .calls + .unfinished' >timed
	decode report --tree --json | jq '[.events[0].nodes[] | select(.symbol == "even").entered] | add' | diff - timed
	decode report --callers split --json --top 1 |
		jq -e '[.events[0].nodes[].symbol] | index("main") and (index("even") | not)'
	decode report --callees main --json |
		jq -e 'any(.events[0].nodes[]; .depth == 1 and .symbol == "checkpoint")'
}

# Prints "NAME CALLS SELF INCLUSIVE" for the functions of callgrind.out.
callgrind_counts() {
	awk '/^fn=/ { name = substr($0, 4); next }
		/^cfn=/ { callee = substr($0, 5); next }
		/^calls=/ { calls[callee] += substr($1, 7); getline; inclusive[name] += $2; next }
		/^[0-9]/ { self[name] += $2; inclusive[name] += $2 }
		END { for (name in self) print name, calls[name], self[name], inclusive[name] }' callgrind.out
}

# agrees_with_callgrind PROGRAM COLUMNS FUNCTION...
agrees_with_callgrind() {
	local columns=$2 names=("${@:3}")
	build "$1" gcc -O1
	valgrind -q --tool=callgrind --separate-recs=1 --compress-strings=no --compress-pos=no \
		--callgrind-out-file=callgrind.out ./program
	callgrind_counts | grep -E "^($(IFS='|' && echo "${names[*]}")) " | cut -d' ' -f"$columns" | sort >expected
	log ''
	generate
	decode report --children --json --symbols "$(IFS=, && echo "${names[*]}")" |
		jq -r '.events[0].rows[] | "\(.symbol) \(.calls) \(.self) \(.inclusive)"' |
		cut -d' ' -f"$columns" | sort >found
	[[ $(wc -l <expected) == "${#names[@]}" ]]
	diff expected found
}

@test "calls, self and inclusive counts are callgrind's" {
	agrees_with_callgrind slow_call 1-4 serve parse refill spin
	agrees_with_callgrind recursion 1-3 even odd split checkpoint
	# All that runs under split() is itself and its calls of checkpoint(), each counted once.
	decode report --children --json --symbols split,checkpoint | jq -e '
		.events[0].rows | INDEX(.symbol)
		| .split.inclusive == .split.self + .split.calls * .checkpoint.self / .checkpoint.calls'
}

@test "latency finds the one slow call among 100,000, and its cause" {
	build slow_call gcc -O2
	log ''
	local timing
	for timing in --cyc --dense; do
		generate --slice 4000 --irq 1000 --psb-period 3 "$timing"
		decode latency --json --symbols serve >latency.json
		jq -e '.functions[0] | .calls == 100000 and .max_ns > 100 * .p99_ns and
			.slowest[0].parts[0].symbol == "refill"' latency.json
		# The window holds the 300,000 turns, and few calls beside that one.
		decode report --children --json --symbols serve,spin \
			--time "$(jq -r '.functions[0].slowest[0].window' latency.json)" |
			jq -e '.events[0].rows | INDEX(.symbol) | .spin.self > 0.99 * 900000 and
				.serve.inclusive >= .spin.self and .serve.calls < 100'
	done
	decode latency --symbols serve | grep -A1 '^  1. 1 call, .*: the loop at spin' | grep 'serve > refill > spin'
}
