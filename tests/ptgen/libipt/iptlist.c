/*
 * A second opinion: prints the address of each instruction that libipt decodes from a bare stream.
 * In the folder of a case: iptlist raw/images.txt raw/cpu0.pt
 */
#include <stdio.h>

#include "tests/ptgen/libipt/raw_input.h"
#include "tests/ptgen/support/fatal.h"

static void print_address(uint64_t ip)
{
	for (int shift = (63 - __builtin_clzll(ip | 1)) & ~3; shift >= 0; shift -= 4)
		putchar_unlocked("0123456789abcdef"[ip >> shift & 15]);
	putchar_unlocked('\n');
}

int main(int argc, char **argv)
{
	if (argc != 3)
		fatal("usage: iptlist IMAGES TRACE");

	struct pt_config config = raw_trace_config(argv[2]);
	struct pt_insn_decoder *decoder = ALLOCATED(pt_insn_alloc_decoder(&config));
	int status;

	raw_images_add(pt_insn_get_image(decoder), argv[1]);
	for (status = pt_insn_sync_forward(decoder); status >= 0;) {
		struct pt_event event;
		struct pt_insn insn = { 0 };

		if (status & pts_event_pending) {
			status = pt_insn_event(decoder, &event, sizeof(event));
			continue;
		}
		status = pt_insn_next(decoder, &insn, sizeof(insn));
		if (insn.iclass != ptic_error)
			print_address(insn.ip);
	}
	fflush(stdout);
	return status == -pte_eos ? 0 : libipt_check(status, argv[2]);
}
