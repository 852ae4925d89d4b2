#include "decoder/analysis/binary_uses.h"

void binary_uses_deinit(struct binary_uses *uses)
{
	binary_use_map_deinit(&uses->by_image);
}

struct binary_use *binary_uses_look_up(struct binary_uses *uses, struct image *image)
{
	uses->latest = binary_use_map_insert(&uses->by_image, (uintptr_t)image);
	if (!uses->latest) {
		uses->failed = true;
		return &uses->discarded;
	}
	uses->latest->image = image;
	return uses->latest;
}

void binary_uses_add(struct binary_uses *sum, const struct binary_uses *part)
{
	sum->failed |= part->failed;
	map_for_each(entry, &part->by_image) {
		struct binary_use *use = binary_uses_of(sum, entry->value.image);

		use->samples += entry->value.samples;
		use->runs += entry->value.runs;
	}
}

static int most_sampled_first(const void *left, const void *right)
{
	const struct binary_use *a = left, *b = right;
	int order = COMPARE(b->samples, a->samples);

	if (!order)
		order = strcmp(image_name(a->image), image_name(b->image));
	return order ? order
		     : strcmp(image_origin(a->image)->build_id, image_origin(b->image)->build_id);
}

bool binary_uses_list(const struct binary_uses *uses, struct binary_list *list)
{
	map_for_each(entry, &uses->by_image)
		if ((entry->value.samples || entry->value.runs) && !vector_push(list, entry->value))
			return false;
	vector_sort(list, most_sampled_first);
	return !uses->failed;
}

bool binary_use_is_unmet(const struct binary_use *use)
{
	const struct image_origin *origin = image_origin(use->image);

	return use->runs ? !origin->has_code : image_status_is_lack(origin->status);
}
