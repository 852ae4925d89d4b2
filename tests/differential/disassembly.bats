#!/usr/bin/env bats
# The text of instructions against objdump's.
# bats file_tags=slow
load ../cli/common

setup_file() {
	[[ $(uname -m) == x86_64 ]] || skip "needs this machine's binutils and libraries to be x86-64"
}

# compare BITS [--valid]: of the listing on standard input
compare() {
	"$ROOT/tests/differential/reassemble.py" "$BUILD/tests/differential/insn_text" "$@" | tee result
}

# all_right BITS AT_LEAST
all_right() {
	compare "$1"
	read -r right rest < <(tail -n 1 result)
	[[ $rest == 'right, 0 as bytes, 0 wrong' ]] && ((right >= $2))
}

@test "every instruction of libc and libmvec" {
	objdump -dw "$(gcc -print-file-name=libc.so.6)" "$(gcc -print-file-name=libmvec.so.1)" |
		all_right 64 50000
}

@test "every instruction of the 32-bit libc" {
	objdump -dw /usr/lib32/libc.so.6 | all_right 32 50000
}

@test "the AVX of libcrypto, which keeps tables among its code" {
	objdump -dw "$(gcc -print-file-name=libcrypto.so)" | grep -P '\t[vk]\w+ .*%([xyz]mm|k)' |
		compare 64 --valid
	[[ $(tail -n 1 result) =~ ^[0-9]{4,}' right, 0 as bytes, 0 wrong'$ ]]
}

@test "every opcode is right, or is shown as bytes if it is rare or newer than Zydis" {
	"$ROOT/tests/differential/opcodes.py" 1 >opcodes
	for machine in 64:i386:x86-64 32:i386; do
		objdump -Dw -b binary -m "${machine#*:}" -M intel64 opcodes |
			grep -E '^ *[0-9a-f]*[02468ace]0:' | compare "${machine%%:*}" --valid
		read -r right _ unnamed _ < <(tail -n 1 result)
		((right > 12000 && unnamed < right / 50))
		# These have the right text, which the assembler encodes in another way.
		run -1 grep -vP '\t\.byte|^\d+ right|\t(callw|addr32 (rex\S+ )?mov)' result
		run -1 grep -P '%zmm.*\t\.byte' result
	done
}

@test "no new member of a group of opcodes is taken for an old one, and no size for another" {
	"$ROOT/tests/differential/opcodes.py" groups >opcodes
	for machine in 64:i386:x86-64 32:i386; do
		objdump -Dw -b binary -m "${machine#*:}" -M intel64 opcodes |
			grep -E '^ *[0-9a-f]*[02468ace]0:' | compare "${machine%%:*}" --valid
		[[ $(tail -n 1 result) =~ ^[0-9]{3,}' right, '.*' 0 wrong'$ ]]
	done
}

@test "annotate and script show AVX-512, and no older instruction in place of a new one" {
	# shellcheck disable=SC2016 # an immediate
	local listed='kmovd %k1, %eax
		vpcmpneqb (%rdi), %ymm16, %k0 {%k2}
		vpermpd $9, (%r8, %rcx, 8), %ymm20
		vmovups (%r12, %r10), %zmm12
		rdpid %rax
		vmgexit
		rep movsw (%rsi), (%rdi)
		senduipi %r9
		syscall'
	scenario <<-EOF
		code  start:: ${listed//$'\n'/;}
		trace psb+; tip.pge start; tip.pgd
	EOF
	ptdecode annotate --symfs symfs --json | jq -r '.functions[0].instructions[] | select(.count > 0).text' |
		diff -w - <(echo "$listed")
	ptdecode script --symfs symfs --itrace=i1i -F disasm | diff -w - <(echo "$listed")
}
