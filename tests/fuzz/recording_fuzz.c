/*
 * Any bytes as a recording, given to a command. The last byte chooses which. A tar archive gets its
 * checksums put right and is given as a bundle. The seeds' code is in the folder FUZZ_ROOT.
 */
#include <stdio.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "tests/fuzz/harness.h"

/* The inputs in found/ depend on the order, so add to the end. */
static const char *const lines[64] = {
	"dump",
	"dump --json --hex",
	"info",
	"info --json",
	/* The others decode. */
	"report",
	"report --json --sort=cpu,pid,tid,comm,dso,symbol",
	"report --chunk-size=1 --sort=srcline --inline",
	"report --csv --children --sort=comm,dso,symbol",
	"report --tree",
	"report --callers=f --json",
	"report --branch-stack",
	"report --branch-stack --json",
	"report --time=10%-40%,60%-90% --chunk-size=1",
	"report --shard=2/3",
	"script",
	"script --json",
	"script --json --itrace=i1ibxwpoIeg4l4",
	"script --itrace=i1ibxwpoIeg4l4 -F+flags,+ipc,+srcline",
	"script --itrace=i10nsG4L4 --stacks=perf --stitch-lbr -F+brstack,+brstacksym,+brstackoff",
	"script --itrace=qbe --header --show-mmap-events --show-task-events",
	"script -F+addr,+data_src,+weight,+iregs,+phys_addr,+insn,+insnlen --inline",
	"script -F+uregs --show-switch-events --show-lost-events",
	"script --call-ret-trace",
	"script --insn-trace=disasm --chunk-size=1",
	"script --last-calls=3",
	"annotate",
	"annotate --json",
	"latency",
	"latency --json --symbols=f,start",
	"mem --sort=op,level,data,ip,srcline",
	"mem --json --sort=line,ip",
	"mem --sort=comm,tid,cpu,dso,symbol",
	"check",
	"check --json --junit=junit.xml",
	"export --format=flamegraph",
	"export --format=folded --per-thread",
	"export --format=pprof",
	"export --format=callgrind",
	"export --format=perfetto",
	"export --format=chrome --max-size=2K",
	"export --format=lcov",
	"export --format=bolt",
	"export --format=llvm",
	"export --format=autofdo",
	"diff input --allow-gaps",
	"pack",
	"tail",
	"tail --json --time=0%-60% --chunk-size=1",
};

enum { FIRST_THAT_DECODES = 4, TAR_BLOCK = 512 };

static bool tar_has_magic(struct bytes start)
{
	enum { MAGIC = 257 };

	return start.size >= TAR_BLOCK && memcmp(start.data + MAGIC, "ustar", 5) == 0;
}

static void mend_checksums(uint8_t *archive, size_t size)
{
	enum { CHECKSUM = 148, CHECKSUM_SIZE = 8 };

	for (uint8_t *block = archive; archive + size - block >= TAR_BLOCK; block += TAR_BLOCK) {
		unsigned sum = 0;

		if (!tar_has_magic((struct bytes){ block, TAR_BLOCK }))
			continue;
		memset(block + CHECKSUM, ' ', CHECKSUM_SIZE);
		for (size_t i = 0; i < TAR_BLOCK; i++)
			sum += block[i];
		snprintf((char *)block + CHECKSUM, CHECKSUM_SIZE, "%06o", sum);
	}
}

/* A zstd frame with one block that is stored as it is. */
static void write_bundle(struct bytes archive)
{
	enum { LARGEST_BLOCK = 128 << 10, LAST_BLOCK = 1 };
	AUTO(text_deinit) struct text frame = { 0 };
	size_t size = MIN(archive.size, LARGEST_BLOCK), block = size << 3 | LAST_BLOCK;
	const uint8_t header[] = {
		0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, block, block >> 8, block >> 16
	};

	text_add_bytes(&frame, header, sizeof(header));
	text_add_bytes(&frame, archive.data, size);
	mend_checksums((uint8_t *)frame.data + sizeof(header), size);
	write_scratch_file("input", text_bytes(&frame));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = { data, size };
	size_t choice = take_choice(&input, ARRAY_SIZE(lines));
	const char *root = getenv("FUZZ_ROOT");

	require(root);
	if (!lines[choice])
		return 0;
	if (tar_has_magic(input))
		write_bundle(input);
	else
		write_scratch_file("input", input);
	if (choice < FIRST_THAT_DECODES)
		run_command("%s input", lines[choice]);
	else
		run_command("%s input -j1 --symfs=%s --buildid-dir=%s", lines[choice], root, root);
	return 0;
}
