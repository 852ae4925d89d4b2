/* _start calls middle, which calls leaf: for i386 and arm64, and never run. */
#ifdef __aarch64__
#define RETURN_ADDRESS x30
#else
#define RETURN_ADDRESS eip
#endif

	.macro function name, rules:vararg
	.globl \name
	.type \name, %function
\name:
	.cfi_startproc
	\rules
	.skip 16
	.cfi_endproc
	.size \name, . - \name
	.endm

/* A frame pointer, which points at the caller's and at the return address. */
	.macro frame_record
#ifdef __aarch64__
	.cfi_def_cfa x29, 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
#else
	.cfi_def_cfa ebp, 8
	.cfi_offset ebp, -8
#endif
	.endm

	function leaf
	function middle, frame_record
	function _start, .cfi_undefined RETURN_ADDRESS
