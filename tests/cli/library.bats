#!/usr/bin/env bats
# libptdecode as it is installed, and its answers. tests/unit/api has its contract with C programs.
# shellcheck disable=SC2154
# bats file_tags=no-sanitizer
load common

DEMO=$ROOT/testdata/demo

setup_file() {
	export PREFIX=$BATS_FILE_TMPDIR/prefix
	export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig LD_LIBRARY_PATH=$PREFIX/lib
	export EXAMPLES=$PREFIX/share/ptdecode/examples
	MAKEFLAGS='' make -s -C "$ROOT" BUILD="$(realpath --relative-base="$ROOT" "$BUILD")" install
}

answers() {
	python3 -B "$ROOT/tests/library/answers_test.py" "$@"
}

imports_of() {
	nm -Du "$1" | sed -E 's/.* (__)?//; s/(_chk)?(@.*)?$//'
}

@test "its answers are the truth" {
	answers Truth
}

@test "its answers are the program's" {
	answers SameAsTheProgram
}

@test "its errors have a code, a cause and a hint" {
	answers Errors
}

@test "it gives the causes of slow calls" {
	answers Latency
}

@test "it does not follow the locale" {
	answers Locale
}

@test "the C example builds from the installed files as C99 and as C++, and agrees with report" {
	read -ra flags < <(pkg-config --cflags --libs libptdecode)
	ptdecode report --json --top 10 --symfs "$DEMO/symfs" "$DEMO/perf.data" |
		jq -r '.events[0].rows[] | "\(.self) \(.symbol)"' >expected
	for compiler in 'gcc -std=c99' 'clang -std=c99' 'g++ -x c++ -std=c++11'; do
		$compiler -pedantic -Wall -Wextra -Werror -o hottest "$EXAMPLES/hottest.c" "${flags[@]}"
		./hottest "$DEMO/perf.data" "$DEMO/symfs" | awk '{ print $1, $2 }' | diff expected -
	done
	objdump -p hottest | grep 'NEEDED *libptdecode.so.0$'
	[[ $(ptdecode --version) == "ptdecode $(pkg-config --modversion libptdecode)" ]]
	run -1 ./hottest "$DEMO/perf.data"
	[[ $output == *"no code for /demo"*"hottest: $DEMO/perf.data: "* ]]
}

@test "the Python example finds the one call of insertion_sort, and lists five of fibonacci" {
	run -0 python3 "$EXAMPLES/slowest.py" "$DEMO/perf.data" insertion_sort "$DEMO/symfs"
	read -r duration _ <<<"$output"
	ptdecode latency --json --symbols insertion_sort --symfs "$DEMO/symfs" "$DEMO/perf.data" |
		json_is '.functions[0] | [.calls, .max_ns]' "[${#lines[@]},$duration]"
	run -0 python3 "$EXAMPLES/slowest.py" "$DEMO/perf.data" fibonacci "$DEMO/symfs"
	((${#lines[@]} == 5))
	run -1 python3 "$EXAMPLES/slowest.py" none.data main
	[[ $output == 'none.data: '*'No such file'* ]]
}

@test "it exports the functions of its header and nothing else, and its page names each" {
	grep -oP '^(?!typedef)\w.*[ *]\Kptd_\w+(?=\()' "$PREFIX/include/ptdecode.h" | sort >declared
	nm -D --defined-only "$PREFIX/lib/libptdecode.so" |
		awk '$2 != "A" { sub(/@@PTDECODE_.*/, "", $3); print $3 }' | sort | diff declared -
	grep -oP '`\Kptd_\w+(?=\(\))' "$ROOT/man/libptdecode.3.md" | sort -u | diff declared -
}

@test "it calls nothing that prints, exits, takes signals or changes the process" {
	cat >forbidden <<-'EOF'
		std(in|out|err)|v?[fd]?printf|f?puts|f?putc|putchar|fwrite|perror|v?(err|warn)x?|error|syslog
		_?_?[eE]xit|quick_exit|(cxa_)?atexit|abort|assert_fail|x(m|c|re)alloc|xstrdup
		(bsd_|sysv_)?signal|sig(action|procmask|altstack)|pthread_(sigmask|kill)|raise|kill|alarm
		setlocale|(set|put|unset|clear)env|f?chdir|umask|mallopt|setrlimit|prctl|s?rand(om)?|strtok
		v?fork|exec[lv].*|system|popen|posix_spawnp?|dup2|sched_setaffinity|nice
	EOF
	imports_of "$PREFIX/bin/ptdecode" | grep -xEf forbidden | grep -x mallopt
	imports_of "$PREFIX/lib/libptdecode.so" >imported
	run -1 grep -xEf forbidden imported
}
