#include "decoder/analysis/calltree/leaves.h"

#include "base/string.h"
#include "decoder/image/dwarf/inlined.h"

#define IMAGE_NAME "[no code]"

bool leaves_init(struct leaves *leaves, const struct session *session)
{
	static const char *const names[LEAF_COUNT] = {
		[LEAF_OFF_CPU] = "[off CPU]",
		[LEAF_SYSCALL] = "[untraced system call]",
		[LEAF_INTERRUPT] = "[untraced interrupt or fault]",
		[LEAF_UNTRACED] = "[not traced]",
		[LEAF_GAP] = "[gap]",
		[LEAF_UNTIMED] = "[untimed]",
	};

	for (enum leaf leaf = 0; leaf < LEAF_COUNT; leaf++) {
		struct image_spec spec = { IMAGE_BYTES, IMAGE_NAME, .size = 1,
					   .symbol = names[leaf] };
		struct image *image = image_store_get(session_images(session), &spec);

		if (!image)
			return false;
		leaves->of[leaf] = image_function_at(image, 0);
	}
	return true;
}

bool function_is_leaf(const struct function *function)
{
	return function && image_kind(function->image) == IMAGE_BYTES &&
	       string_equal(image_name(function->image), IMAGE_NAME);
}

bool function_has_calls(const struct function *function)
{
	return !function_is_inlined(function) && !function_is_leaf(function);
}
