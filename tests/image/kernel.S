/* Stands in for a vmlinux, a kcore and a module. PATCHED is the code as the kernel leaves it. */
	.text
	.globl _text, __switch_to
_text:
	.org 0x1230
	.type __switch_to, @function
__switch_to:
	.skip 4
#ifdef PATCHED
	.byte 0xeb
#else
	.byte 0x90
#endif
	.skip 11
	.size __switch_to, . - __switch_to

	.section .init.text, "ax"
	.type set_up, @function
set_up:	.skip 64
	.size set_up, . - set_up

	.section .text.unlikely, "ax"
	.balign 256
	.type rarely, @function
rarely:	.skip 16
	.size rarely, . - rarely
