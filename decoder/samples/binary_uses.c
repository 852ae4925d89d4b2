#include "decoder/samples/binary_uses.h"

#include "decoder/samples/filter.h"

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

static bool is_uncertain(struct place place)
{
	uint64_t until;

	return image_origin(place.image)->mismatch &&
	       image_is_uncertain_at(place.image, place.offset, &until);
}

static struct binary_use *note(struct binary_uses *uses, struct place place, uint64_t count)
{
	struct binary_use *use = binary_uses_of(uses, place.image);

	if (use->turn != uses->turn)
		use->samples += count;
	use->turn = uses->turn;
	if (use->uncertain_turn != uses->turn && is_uncertain(place)) {
		use->uncertain_samples += count;
		use->uncertain_turn = uses->turn;
	}
	return use;
}

void binary_uses_note_samples(struct binary_uses *uses, struct place place, uint64_t count)
{
	binary_uses_next_sample(uses);
	if (place.image)
		note(uses, place, count)->is_sampled = true;
}

void binary_uses_note_address(struct binary_uses *uses, struct place place)
{
	if (place.image)
		note(uses, place, 1)->is_sampled = true;
}

void binary_uses_note_callers(struct binary_uses *uses, const struct sample *sample,
			      const struct filter *filter)
{
	const struct stack *stack = sample->stack;
	const struct image *settled = NULL; /* more frames in it add nothing */

	if (!stack || stack->count < 2)
		return;
	binary_uses_next_sample(uses);
	if (sample->ip.image)
		note(uses, sample->ip, 0);
	for (size_t i = 1; i < stack->count; i++) {
		struct place place = stack->frames[i].place;

		/* A chain of frame pointers can run on into data. */
		if (!place.image || place.image == settled || !image_was_executable(place.image) ||
		    (filter && !filter_passes_dso(filter, image_name(place.image))))
			continue;
		place.offset = frame_offset(&stack->frames[i]);
		note(uses, place, 1);
		settled = image_origin(place.image)->mismatch ? NULL : place.image;
	}
}

void binary_uses_add(struct binary_uses *sum, const struct binary_uses *part)
{
	sum->failed |= part->failed;
	map_for_each(entry, &part->by_image) {
		struct binary_use *use = binary_uses_of(sum, entry->value.image);

		use->samples += entry->value.samples;
		use->uncertain_samples += entry->value.uncertain_samples;
		use->is_sampled |= entry->value.is_sampled;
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
	map_for_each(entry, &uses->by_image) {
		struct binary_use use = entry->value;

		if (use.runs || use.uncertain_samples || (use.samples && binary_use_is_unmet(&use)))
			use.mismatch = image_origin(use.image)->mismatch;
		if ((use.samples || use.runs) && !vector_push(list, use))
			return false;
	}
	vector_sort(list, most_sampled_first);
	return !uses->failed;
}

bool binary_use_is_unmet(const struct binary_use *use)
{
	const struct image_origin *origin = image_origin(use->image);

	/* All the code of a trampoline may come from the kernel's patches. */
	if (use->has_hole || (use->runs && image_kind(use->image) == IMAGE_BYTES))
		return use->has_hole;
	return use->runs ? !origin->has_code : image_status_is_lack(origin->status);
}
