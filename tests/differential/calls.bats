# What a call is: every command against counts that are known from the source.
# bats file_tags=slow
load ../cli/common
load ../stacks/programs
load ../stacks/calls

# counts COMPILER FLAGS...
counts() {
	echo "$*"
	build calls "$@" -fno-builtin
	log ''
	generate
	calls_are_as_stated
}

# Both stubs have their names, and all of the program that ran has one.
stubs_are_named() {
	grep -Fx 'strspn@plt 100' flat
	[[ $* == *static* ]] || grep -Fx 'a64l@plt 100' flat
	decode report --json --dsos program | jq -r '.events[0].rows[].symbol' >names
	run -1 grep -E '^0x|unknown|\$|ABS|LINKAGE|^__(new|libc|mem|st).*@plt|index@plt' names
}

through_stubs() {
	counts "$@"
	stubs_are_named "$@"
}

@test "every command and export counts the same calls" {
	local name calls
	counts gcc -O2 -g -fcf-protection=none
	objdump -d program | grep -E 'jne .*<spins>$'
	decode annotate --json --symbols "$(cut -d' ' -f1 stated | paste -sd,)" |
		sum_by_name '.functions[] | [.symbol, .entered]' | has_stated_calls
	flat_calls --sort symbol,srcline | has_stated_calls
	flat_calls --inline | has_stated_calls
	flat_calls --inline --children | has_stated_calls
	decode report --json >saved.json
	ptdecode diff --json --top all saved.json saved.json |
		sum_by_name '.events[0].rows[] | [.symbol, .new_calls]' | has_stated_calls
	while read -r name calls; do
		decode report --json --callers "$name" | json_is '.events[0].nodes[0].calls' "$calls"
	done <stated
	decode report --json --callees jumps |
		json_is '[.events[0].nodes[] | [.symbol, .calls]]' '[["jumps",100],["jumped_to",100],["pointed_at",100]]'
	generate --cyc
	decode export -o calls.pftrace
	"$ROOT/tests/cli/slices.py" calls.pftrace | awk '$4 == "call" { calls[$5]++ }
		END { for (name in calls) print name, calls[name] }' | has_stated_calls
	sed -i /a64l/d stated # it is not the program's
	decode export -f lcov --dsos program | sed -nE 's/^FNDA:(.*),(.*)/\2 \1/p' | has_stated_calls
}

@test "the kernel, its interrupts and its switches change no count" {
	counts clang -O2
	generate --kernel "$PTGEN/vmlinux"
	calls_are_as_stated
}

@test "no handler of an interpreter is taken for the caller of the rest" {
	counts clang -O2
	decode report --children --json | jq -e '
		[.events[0].rows[] | select(.symbol | startswith("op_")) | .inclusive < 1.02 * .self]
		== [true, true, true, true]'
}

@test "the stubs of bfd and gold" {
	local flags
	for flags in -Wl,-z,now '-fcf-protection -Wl,-z,ibtplt' -no-pie -static -fuse-ld=gold '-fuse-ld=gold -static'; do
		# shellcheck disable=SC2086 # several flags
		through_stubs gcc -O2 $flags
	done
	counts gcc -O2 -fno-plt
}

@test "the stubs of lld and mold" {
	local flags
	for flags in lld 'lld -static' 'lld -fcf-protection -Wl,-z,force-ibt' 'lld -Wl,-z,retpolineplt' \
		'lld -Wl,-z,retpolineplt,-z,now' 'lld -static -Wl,-z,retpolineplt' mold 'mold -Wl,-z,now' 'mold -static'; do
		# shellcheck disable=SC2086 # a linker and its flags
		through_stubs clang -O2 -fuse-ld=$flags 2>/dev/null
	done
}

@test "32-bit stubs have their names" {
	local way
	echo 'void needed(void) {}' | gcc -m32 -fPIC -c -x c - -o library.o
	ld -m elf_i386 -shared library.o -o library.so
	for way in bfd 'bfd -z ibtplt' gold lld 'lld -z retpolineplt' mold; do
		for code in pie no-pie; do
			echo 'void needed(void); void _start(void) { needed(); }' | gcc -m32 "-f$code" -c -x c - -o program.o
			# shellcheck disable=SC2086 # a linker and its flags
			ld.$way -m elf_i386 "--$code" program.o library.so -o program
			objdump -d --disassemble=_start program | awk '/call/ { target = $(NF - 1) } END { print target, "program" }' |
				"$BUILD/tests/image/symbolize" function-at-address | diff - <(echo needed@plt+0x0)
		done
	done
}

@test "script names a stub as perf does only where its text is perf's" {
	build calls gcc -O2 -fno-builtin -fcf-protection -Wl,-z,ibtplt
	log ''
	generate
	local options
	for options in '--last-calls 5000' '--last-insns 50000 -F ip,sym' --call-trace '--itrace=i1ig -F ip,sym --dsos program'; do
		# shellcheck disable=SC2086 # options and their values
		decode script $options >listing
		(($(grep -c a64l@plt listing) >= 100))
	done
	decode script --call-trace --stacks=perf >listing
	run -1 grep a64l@plt listing
}

@test "retpolines and return thunks" {
	counts clang -O2 -mretpoline -fuse-ld=lld -Wl,-z,retpolineplt
	counts gcc -O2 -fcf-protection=none -mindirect-branch=thunk -mfunction-return=thunk -fno-plt
	counts gcc -O2 -fcf-protection=none -mindirect-branch=thunk-inline -mfunction-return=thunk-inline
}

@test "the parts that gcc and clang split off are not called" {
	counts gcc -O2
	has_part '^split\.cold$'
	counts clang -O2 -mllvm -hot-cold-split -mllvm -hotcoldsplit-threshold=-9
	has_part '^split\.cold\.1$'
	counts clang -O2 -fbasic-block-sections=all
	has_part '^split\.__part\.'
}

@test "an exception lands in a part" {
	build exceptions clang -O2 -fbasic-block-sections=all
	log ''
	generate
	has_part '\.eh$'
	exceptions_are_caught_rightly
}

# guess WAY: traces guesses.c
guess() {
	build guesses gcc -O1 -fno-ipa-ra -fcf-protection=none -U_FORTIFY_SOURCE
	log stacks=on, "$1"
	generate --checkpoint checkpoint
}

@test "an unwinding that fits several frames marks all but the outermost, in every output" {
	local way name
	for way in longjmp:nest raise:raise_within; do
		name=${way#*:}
		guess "$way"
		folded | diff - <(echo checkpoint && echo "$name$(printf ";${name}_[inferred]%.0s" 1 2 3 4 5);checkpoint")
		decode report --tree | grep -Fx 'Stacks: callers were inferred once'
		decode report --callers checkpoint | grep -F "$name (inferred)"
		decode report --callees "$name" | grep -F "$name (partly inferred) (recursive)"
		decode script --itrace=i1ig --symbols checkpoint -F ip,sym | grep -F "$name [inferred]"
		decode export -f chrome | grep -F '"inferred"'
		decode latency --json --symbols "$name" | json_is '.functions[0] | [.calls, .unfinished]' '[1,5]'
	done
}

@test "a switch that fits several stacks marks the callers until a return tells" {
	guess switch
	# Each of the three is resumed 29 times, and checkpoint() has two instructions.
	decode export -f folded | grep -E '^program;(first|second|third);checkpoint' | cut -d';' -f2- | sort |
		diff - <(printf '%s;checkpoint 58\n' first second third)
	folded | grep -F 'yield_to;checkpoint' >found
	grep -F 'first_[inferred];yield_to' found
	run -1 grep -v 'inferred' found
}
