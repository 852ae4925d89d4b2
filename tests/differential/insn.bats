#!/usr/bin/env bats
# The length decoder against objdump: length, kind of branch and target.
# bats file_tags=slow
load ../cli/common

setup_file() {
	[[ $(uname -m) == x86_64 ]] || skip "needs this machine's binutils and libraries to be x86-64"
}

# agrees BITS AT_LEAST OBJDUMP_ARGUMENTS...
agrees() {
	local bits=$1 at_least=$2
	shift 2
	objdump -w "$@" | "$BUILD/tests/differential/insn_check" "$bits" | tee result
	read -r checked verdict < <(tail -n 1 result)
	[[ $verdict == "checked, 0 different" ]] && ((checked >= at_least))
}

# assembled BITS: the same for the instructions on standard input, separated by semicolons or lines.
assembled() {
	local -A machines=([64]=i386:x86-64 [32]=i386 [16]=i8086)
	tr ';' '\n' >sample.s
	as -o sample.o <(echo ".code$1") sample.s
	objcopy -O binary -j .text sample.o sample.bin
	agrees "$1" "$(wc -l <sample.s)" -D -b binary -m "${machines[$1]}" sample.bin
}

@test "every instruction of libc" {
	agrees 64 200000 -d "$(gcc -print-file-name=libc.so.6)"
}

@test "every instruction of libstdc++" {
	agrees 64 100000 -d "$(gcc -print-file-name=libstdc++.so.6)"
}

@test "every instruction of cc1" {
	agrees 64 1000000 -d "$(gcc -print-prog-name=cc1)"
}

@test "random bytes in every mode, wherever objdump finds an instruction" {
	python3 -c 'import random, sys; sys.stdout.buffer.write(random.Random(1).randbytes(1 << 19))' >junk
	agrees 64 100000 -D -b binary -m i386:x86-64 -M intel64 junk
	agrees 32 100000 -D -b binary -m i386 junk
	agrees 16 100000 -D -b binary -m i8086 junk
}

@test "system instructions and rare branches" {
	assembled 64 <<-'EOF'
		top: syscall; sysretq; sysenter; sysexitl; iretq; uiret; int3; int1; int $0x80
		vmcall; vmlaunch; vmresume; vmxoff; clac; swapgs; lretq $8; ret $8; ljmp *(%rax)
		lcall *8(%rsp); jrcxz top; jecxz top; loopne top; notrack jmp *%rax; bnd call top
		mov %rax, %cr3; mov %cr3, %rax; mov %rax, %cr4; mov %rax, %cr8; mov %rax, %db7
		ptwrite %rax; ptwritel 4(%rip); xsave (%rax); xbegin top; xabort $1; enter $16, $0
		movabs 0x1122334455667788, %al; addr32 mov 0x11223344, %eax; ud1 1(%eax), %eax
	EOF
}

@test "32-bit and 16-bit code" {
	cat >legacy <<-'EOF'
		top: inc %eax; dec %bx; pusha; aam; aad; daa; into; bound %eax, (%ebx); push %cs
		les (%eax), %ebx; lds (%bx,%si), %cx; arpl %ax, (%ebx); mov 0x1234(%bp), %ax
		mov 0x1234, %eax; mov 0x1234, %ebx; movl $1, 0x12345678(%eax,%ebx,4)
		lcall $8, $0x1234; ljmpl $8, $0x12345678; callw top; calll top; jcxz top
		jne top - 300; jmp top - 300; testw $1, (%di); notw (%di); iret; sysenter
		vaddps %ymm1, %ymm2, %ymm3; vpalignr $1, (%eax), %xmm1, %xmm2; vaddps %zmm1, %zmm2, %zmm3
	EOF
	assembled 32 <legacy
	assembled 16 <legacy
}

@test "AMD's XOP, 3DNow! and SSE4a" {
	assembled 64 <<-'EOF'
		vpcmov %xmm1, (%rax), %xmm2, %xmm3; vprotb $3, %xmm9, %xmm2; vfrczps 8(%r8), %ymm1
		bextr $0x1234, %eax, %ebx; blcfill %rax, %rbx; lwpins $1, (%rax), %ebx; popq (%rax)
		pfadd 8(%rax,%rbx), %mm1; femms; prefetchw (%rax); vfmaddps %xmm1, %xmm2, %xmm3, %xmm4
		extrq $1, $2, %xmm1; insertq $1, $2, %xmm1, %xmm2; extrq %xmm1, %xmm2; vmread %rax, %rbx
	EOF
}

@test "every VEX and EVEX map that the assembler knows" {
	assembled 64 <<-'EOF'
		vzeroupper; {vex3} vzeroall; kmovd %k1, %eax; kshiftlw $1, %k1, %k2; rorx $1, %rax, %rbx
		vpshufd $1, %ymm1, %ymm2; vpsrlq $1, %zmm17, %zmm2; vcmpps $1, 64(%rax), %zmm1, %k1
		vpinsrw $1, %eax, %xmm17, %xmm2; vshufps $1, 4(%rax){1to16}, %zmm1, %zmm2{%k1}{z}
		vcvttps2udq %zmm1, %zmm2; vcvtudq2pd %ymm1, %zmm2; vpgatherdd 1(%rax,%zmm1,4), %zmm2{%k1}
		vpternlogd $1, 0(%rip), %zmm1, %zmm2; vaddph %zmm1, %zmm2, %zmm3
		vfmadd132ph (%rsp), %zmm2, %zmm3; tileloadd (%rax,%rbx), %tmm1; tilerelease
	EOF
}
