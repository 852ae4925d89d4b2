/* Symbols of every shape, at fixed distances from the start of .text. It is never run. */
#define FUNCTION(binding, name) binding name; .type name, @function; name:
#define SIZE(name) .size name, . - name

	.text
	.org 0x00
FUNCTION(.globl, _start)
	.byte 0x90, 0x90, 0xc3
	SIZE(_start)

	.org 0x10 /* aliases */
FUNCTION(.weak, weak_and_longest_of_all)
FUNCTION(.local, local_and_long)
FUNCTION(.globl, __underscored)
FUNCTION(.globl, chosen)
FUNCTION(.globl, tiny)
	.skip 8
	.irp name, weak_and_longest_of_all, local_and_long, __underscored, chosen, tiny
	SIZE(\name)
	.endr

	.org 0x20 /* a function with no symbol */
	.cfi_startproc
	.skip 4
	.cfi_def_cfa_offset 48
	.skip 8
	.cfi_endproc

	.org 0x30
FUNCTION(.globl, sizeless)

	.org 0x40 /* nesting */
FUNCTION(.globl, outer)
	.skip 4
label:	.skip 4
FUNCTION(.local, inner)
	.skip 8
	SIZE(inner)
	.skip 16
	SIZE(outer)

	.org 0x60
FUNCTION(.globl, _ZN5space6Widget4drawEi)
	.skip 16
	SIZE(_ZN5space6Widget4drawEi)
FUNCTION(.globl, _ZN4core3fmt5write17h0123456789abcdefE)
	.skip 16
	SIZE(_ZN4core3fmt5write17h0123456789abcdefE)
FUNCTION(.globl, _RNvCs1234_7mycrate3run)
	.skip 16
	SIZE(_RNvCs1234_7mycrate3run)

	.data
	.type table, @object
table:	.skip 24
	SIZE(table)

	.bss
	.type counter, @object
counter: .skip 8
	SIZE(counter)
