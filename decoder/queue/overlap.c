#include "decoder/queue/overlap.h"

#include "decoder/pt/packet_stream.h"

/* Without TSCs a loop can repeat a segment exactly. Checking each repeat would be quadratic. */
enum { MOST_CANDIDATES = 16 };

static struct bytes from(struct bytes bytes, size_t start)
{
	return (struct bytes){ bytes.data + start, bytes.size - start };
}

static size_t next_psb(struct bytes bytes, size_t start)
{
	return start + packet_find_psb(from(bytes, start));
}

/* The last PSB whose PSB+ is whole enough to be recognised, or the size. */
static size_t find_landmark(struct bytes bytes, bool *has_tsc)
{
	size_t last = bytes.size, last_with_tsc = bytes.size;
	uint64_t tsc;

	for (size_t at = next_psb(bytes, 0); at < bytes.size; at = next_psb(bytes, at + PSB_SIZE)) {
		last = at;
		if (psb_find_tsc(bytes.data + at, bytes.data + bytes.size, &tsc))
			last_with_tsc = at;
	}
	*has_tsc = last_with_tsc < bytes.size;
	return *has_tsc ? last_with_tsc : last;
}

static size_t trailing_zeros(struct bytes bytes)
{
	size_t count = 0;

	while (count < AUX_MAX_PADDING && count < bytes.size && !bytes.data[bytes.size - 1 - count])
		count++;
	return count;
}

static bool starts_alike(struct bytes a, struct bytes b)
{
	return memcmp(a.data, b.data, MIN(a.size, b.size)) == 0;
}

/* Whether all that precedes the two landmarks agrees, from the later snapshot's first PSB on. */
static bool agree_before(struct bytes earlier, size_t landmark, struct bytes later, size_t match)
{
	size_t size = MIN(landmark, match - next_psb(later, 0));

	return memcmp(earlier.data + landmark - size, later.data + match - size, size) == 0;
}

bool overlap_find(struct bytes earlier, struct bytes later, struct overlap *overlap)
{
	size_t padding = trailing_zeros(earlier);
	bool has_tsc, found = false;
	size_t landmark = find_landmark(earlier, &has_tsc);
	unsigned candidates = 0;

	if (landmark == earlier.size)
		return false;

	struct bytes tail = { earlier.data + landmark, earlier.size - padding - landmark };
	struct bytes unpadded = { later.data, later.size - trailing_zeros(later) };

	for (size_t at = next_psb(unpadded, 0); at < unpadded.size && candidates < MOST_CANDIDATES;
	     at = next_psb(unpadded, at + PSB_SIZE)) {
		struct bytes rest = from(unpadded, at);

		/* A PSB+ that is cut before its TSC looks like any other. */
		if (rest.size < MIN(tail.size, PSB_PLUS_MAX_SIZE) || !starts_alike(tail, rest))
			continue;
		candidates++;
		if (!has_tsc && !agree_before(earlier, landmark, later, at))
			continue;
		/* Zeros that were trace after all are in the later snapshot too. */
		*overlap = rest.size > tail.size ? (struct overlap){ padding, at + tail.size }
						 : (struct overlap){ 0, later.size };
		found = true;
		if (has_tsc)
			break;
	}
	return found;
}
