/*
 * The program of the tutorial: 2,000 requests count the visits of 400 users in a hash table.
 * SIMPLE_HASH is the change whose cost the tutorial measures.
 */
enum { SYS_EXIT = 60 };
enum { REQUESTS = 2000, USERS = 400, FIRST_SIZE = 64, LARGEST_SIZE = 1024 };

struct entry {
	unsigned user, visits;
};

static struct entry memory[2 * LARGEST_SIZE], *table = memory;
static unsigned size = FIRST_SIZE, used;

static unsigned hash(unsigned user)
{
#ifdef SIMPLE_HASH
	return user;
#else
	return user * 2654435761u >> 16;
#endif
}

/* The user's entry, or the free one where it belongs. */
static struct entry *find(unsigned user)
{
	unsigned slot = hash(user) & (size - 1);

	while (table[slot].user && table[slot].user != user)
		slot = (slot + 1) & (size - 1);
	return &table[slot];
}

static void grow(void)
{
	const struct entry *old = table, *end = table + size;

	table += size;
	size *= 2;
	for (; old < end; old++)
		if (old->user)
			*find(old->user) = *old;
}

static void handle_request(unsigned user)
{
	struct entry *entry = find(user);

	entry->user = user;
	if (entry->visits++ == 0 && ++used > size / 2)
		grow();
}

int main(void)
{
	for (unsigned i = 0; i < REQUESTS; i++)
		handle_request(8 * (1 + i % USERS));
	return used != USERS;
}

__attribute__((force_align_arg_pointer)) void _start(void)
{
	__asm__ volatile("syscall" : : "a"(SYS_EXIT), "D"(main()));
}
