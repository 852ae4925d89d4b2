#include "tests/ptgen/truth/tally.h"

#include "tests/ptgen/support/fatal.h"

static EVP_MD_CTX *create_hash(void)
{
	EVP_MD_CTX *hash = ALLOCATED(EVP_MD_CTX_new());

	if (!EVP_DigestInit_ex(hash, EVP_sha256(), NULL))
		fatal("OpenSSL has no SHA-256");
	return hash;
}

void tally_init(struct tally *tally, size_t tasks, size_t cpus, size_t binaries)
{
	*tally = (struct tally){
		.tasks = allocate_zeroed(tasks + 1, sizeof(*tally->tasks)),
		.cpus = allocate_zeroed(cpus, sizeof(*tally->cpus)),
	};
	for (size_t i = 0; i <= tasks; i++) {
		tally->tasks[i].binaries = allocate_zeroed(binaries, sizeof(struct binary_tally));
		tally->tasks[i].hash = create_hash();
	}
	for (size_t i = 0; i < cpus; i++)
		tally->cpus[i].hash = create_hash();
}

static struct run *current_run(const struct tally *tally, unsigned cpu)
{
	return vector_last(&tally->cpus[cpu].runs);
}

static void hash_addresses(struct tally *tally, unsigned cpu)
{
	struct cpu_tally *own = &tally->cpus[cpu];

	EVP_DigestUpdate(own->hash, own->unhashed, own->unhashed_length);
	EVP_DigestUpdate(tally->tasks[current_run(tally, cpu)->task].hash, own->unhashed,
			 own->unhashed_length);
	own->unhashed_length = 0;
}

void tally_begin_run(struct tally *tally, unsigned cpu, unsigned task, uint64_t now,
		     uint64_t offset)
{
	struct run run = { .task = task, .start = now, .end = now, .offset = offset };

	ALLOCATED(vector_push(&tally->cpus[cpu].runs, run));
}

void tally_retire(struct tally *tally, unsigned cpu, const struct block *block, uint32_t first,
		  uint32_t end)
{
	struct cpu_tally *own = &tally->cpus[cpu];
	struct run *run = current_run(tally, cpu);
	struct bytes lines = block_listing(block, first, end);

	if (own->unhashed_length + lines.size > sizeof(own->unhashed))
		hash_addresses(tally, cpu);
	memcpy(own->unhashed + own->unhashed_length, lines.data, lines.size);
	own->unhashed_length += lines.size;
	run->instructions += end - first;
	tally->tasks[run->task].binaries[block->binary->index].instructions += end - first;
}

void tally_share_out(struct tally *tally, const struct block *block, uint32_t first, uint32_t end,
		     uint64_t cycles)
{
	struct address_cycles *own = &tally->cycles_by_address[block->binary->index];

	for (uint32_t i = first; i < end; i++) {
		double *sum = ALLOCATED(
			address_cycles_insert(own, block_address(block, i) - block->bias));

		*sum += (double)cycles / (end - first);
	}
}

void tally_spend(struct tally *tally, unsigned cpu, const struct binary *binary, uint64_t cycles,
		 uint64_t now)
{
	struct run *run = current_run(tally, cpu);

	run->end = now;
	tally->tasks[run->task].binaries[binary->index].cycles += cycles;
}

void tally_end_run(struct tally *tally, unsigned cpu)
{
	hash_addresses(tally, cpu);
}
