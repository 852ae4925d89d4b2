#include "tests/ptgen/code/jitdump.h"

#include <elf.h>

#include "tests/ptgen/support/fatal.h"
#include "tests/ptgen/support/files.h"

enum { JITDUMP_MAGIC = 0x4a695444, TIMES_ARE_TSC = 1, CODE_LOAD = 0 };

struct file_header {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

/* The name and the code follow. */
struct load_record {
	uint32_t type, size;
	uint64_t time;
	uint32_t pid, tid;
	uint64_t address, code_address, code_size, serial;
};

struct jitdump *jitdump_create(struct binaries *binaries, int pid, uint64_t marker_address)
{
	struct jitdump *dump = NEW(struct jitdump);
	const struct file_header header = { .magic = JITDUMP_MAGIC,
					    .version = 1,
					    .size = sizeof(header),
					    .machine = EM_X86_64,
					    .pid = pid,
					    .flags = TIMES_ARE_TSC };

	dump->pid = pid;
	dump->binary = binaries_add(binaries, format_string("/jit/jit-%d.dump", pid));
	dump->marker = (struct mapping){ dump->binary, marker_address, .size = PAGE_BYTES };
	text_add_bytes(&dump->file, &header, sizeof(header));
	return dump;
}

struct mapping jitdump_add(struct jitdump *dump, const char *name, uint64_t address,
			   struct bytes code)
{
	size_t name_size = strlen(name) + 1;
	const struct load_record record = {
		.type = CODE_LOAD,
		.size = sizeof(record) + name_size + code.size,
		.pid = dump->pid,
		.address = address,
		.code_address = address,
		.code_size = code.size,
		.serial = dump->loads.count,
	};
	struct jitdump_load load = { dump->file.length,
				     dump->file.length + sizeof(record) + name_size };

	ALLOCATED(vector_push(&dump->loads, load));
	text_add_bytes(&dump->file, &record, sizeof(record));
	text_add_bytes(&dump->file, name, name_size);
	text_add_bytes(&dump->file, code.data, code.size);
	dump->binary->bytes = bytes_of_text(&dump->file);
	return (struct mapping){ dump->binary, address, load.code, code.size };
}

void jitdump_stamp(struct jitdump *dump, const struct mapping *function, int tid, uint64_t tsc)
{
	const struct jitdump_load *loads = dump->loads.items;
	size_t index = PARTITION_POINT(i, dump->loads.count, loads[i].code < function->offset);
	char *record = dump->file.data + loads[index].record;

	memcpy(record + offsetof(struct load_record, time), &tsc, sizeof(tsc));
	memcpy(record + offsetof(struct load_record, tid), &tid, sizeof(tid));
}
