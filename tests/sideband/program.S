/* Never run: only its symbols, its instructions and its unwind rules matter. */
	.macro begin name
	.globl \name
	.type \name, @function
\name:
	.endm

	.macro finish name
	.size \name, . - \name
	int3
	.endm

/* Each even offset of these holds a call that can lead anywhere. Their frames are 16 bytes. */
	.irp name, main, f, g, h, A, B, F, G, c1, c2, c3, c4, c5, c6, c7
	begin \name
	.cfi_startproc
	.cfi_def_cfa_offset 16
	.rept 24
	call *%rax
	.endr
	ret
	.cfi_endproc
	finish \name
	.endr

	begin calls_f
	call f
	ret
	finish calls_f

	begin jumps_to_f
	jmp f
	finish jumps_to_f

	.irp name, jumps_anywhere, longjmp
	begin \name
	jmp *%rax
	finish \name
	.endr

	begin _start
	.cfi_startproc
	.cfi_undefined rip
	call *%rax
	hlt
	.cfi_endproc
	finish _start

	begin saves_rbx
	.cfi_startproc
	push %rbx
	.cfi_def_cfa_offset 16
	.cfi_offset rbx, -16
	pop %rbx
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
	finish saves_rbx

	begin framed_by_rbx
	.cfi_startproc
	.cfi_def_cfa rbx, 8
	call *%rax
	ret
	.cfi_endproc
	finish framed_by_rbx

/* As in a PLT: the CFA is rsp + 8, and 8 more from offset 11 of each 16 bytes on. */
	.balign 16
	begin stub
	.cfi_startproc
	.cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22
	.skip 16, 0x90
	.cfi_endproc
	finish stub

/* As in the C library: the interrupted rsp and rip lie on the stack, here in its first words. */
	.cfi_startproc
	.cfi_signal_frame
	.cfi_escape 0x0f, 3, 0x77, 0, 0x06
	.cfi_escape 0x10, 16, 2, 0x77, 8
	begin sigreturn
	nop
	syscall
	.cfi_endproc
	finish sigreturn

	begin no_rules
	call *%rax
	ret
	finish no_rules
