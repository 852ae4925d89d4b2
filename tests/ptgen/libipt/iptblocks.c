/*
 * libipt at its fastest, for the benchmark: the block decoder, which only adds up instructions.
 * In the folder of a case: iptblocks raw/images.txt raw/cpu0.pt raw/cpu1.pt
 */
#include <inttypes.h>
#include <stdio.h>

#include "tests/ptgen/libipt/raw_input.h"
#include "tests/ptgen/support/fatal.h"

static uint64_t count_instructions(const char *path, struct pt_image *image)
{
	struct pt_config config = raw_trace_config(path);
	struct pt_block_decoder *decoder = ALLOCATED(pt_blk_alloc_decoder(&config));
	uint64_t instructions = 0;
	int status;

	libipt_check(pt_blk_set_image(decoder, image), path);
	for (status = pt_blk_sync_forward(decoder); status >= 0;) {
		struct pt_event event;
		struct pt_block block;

		if (status & pts_event_pending) {
			status = pt_blk_event(decoder, &event, sizeof(event));
			continue;
		}
		block.ninsn = 0;
		status = pt_blk_next(decoder, &block, sizeof(block));
		instructions += block.ninsn;
	}
	libipt_check(status == -pte_eos ? 0 : status, path);
	pt_blk_free_decoder(decoder);
	return instructions;
}

int main(int argc, char **argv)
{
	struct pt_image *image = ALLOCATED(pt_image_alloc(NULL));
	uint64_t instructions = 0;

	if (argc < 3)
		fatal("usage: iptblocks IMAGES TRACE...");
	raw_images_add(image, argv[1]);
	for (int i = 2; i < argc; i++)
		instructions += count_instructions(argv[i], image);
	printf("%" PRIu64 "\n", instructions);
	return 0;
}
