load common

@test "make demo says that it is simulated, and counts the calls that demo.c makes" {
	run -0 env -u MAKEFLAGS make -s -C "$ROOT" -o "$BUILD/ptdecode" BUILD="$BUILD" demo
	[[ ${lines[0]} == *simulated* ]]
	# fibonacci(n) makes 2 * F(n + 1) - 1 calls, and is_prime gets each number from 2 to 5999.
	grep -E ' 21,891 .* fibonacci$' <<<"$output"
	grep -E ' 5,998 .* is_prime$' <<<"$output"
}
