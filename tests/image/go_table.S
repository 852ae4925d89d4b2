/*
 * What a stripped Go program has left: two functions, the runtime's table of them, and the module
 * that points to it. MAGIC says which version. It is never run.
 */
#if __SIZEOF_POINTER__ == 8
#define WORD .quad
#else
#define WORD .long
#endif

#if MAGIC == 0xfffffffa
#define FIELD WORD
#define START(label) WORD label
#else
#define FIELD .long
#define START(label) .long label - text
#endif

	.text
	.skip 16, 0xcc /* C code, from an external linker */
text:
work:	.skip 6, 0x90
main:	.skip 2, 0x90
end:

	.section .data.rel.ro, "aw"
	.balign 8
header:	.long MAGIC
	.byte 0, 0, 1, __SIZEOF_POINTER__
	WORD 2, 2
#if MAGIC != 0xfffffffa
	WORD 0
#endif
	WORD names - header, units - header, files - header, programs - header, functions - header

names:
work_name: .asciz "main.(*T).work"
main_name: .asciz "main.main"
units:	.long -1, app - files, inlined - files
files:
app:	.asciz "/src/app.go"
inlined: .asciz "/src/inlined.go"

/* From -1: twice the change, or twice its complement and 1 if it is negative; then the bytes. */
programs: .byte 0
work_files: .byte 2, 3, 2, 2, 1, 1, 0
work_lines: .byte 22, 1
#ifdef STANDS_STILL
	.byte 2, 0, 1, 0
#endif
	.byte 2, 2, 0xc2, 4, 2, 0xbf, 4, 1, 0

	.balign 8
functions:
	START(work); FIELD work_entry - functions
	START(main); FIELD main_entry - functions
	START(end)
	.balign 8
work_entry:
	START(work)
	.long work_name - names, 0, 0, 0, work_files - programs, work_lines - programs, 0, 1
main_entry:
	START(main)
	.long main_name - names, 0, 0, 0, 0, 0, 0, 1

	.section .noptrdata, "aw"
	.balign 8
	WORD 7, header, 0
	WORD header, names
	.fill 20, __SIZEOF_POINTER__
	WORD text
