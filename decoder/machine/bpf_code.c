#include "decoder/machine/bpf_code.h"

#include "base/cleanup.h"

DEFINE_U64_MAP(registration_map, struct change *);
DEFINE_U64_MAP(program_map, const struct perf_bpf_function *);

struct image *image_of_kernel_code(struct image_store *store, const struct change *change,
				   struct bytes code)
{
	struct image_spec spec = {
		.kind = IMAGE_BYTES,
		.path = change->name,
		.size = change->map.size,
		.symbol = change->name,
		.code = { code.data, (size_t)MIN(code.size, change->map.size) },
	};

	return image_store_get(store, &spec);
}

/* By program id, the first of its functions, which follow one another. */
static bool index_programs(const struct perf_features *features, struct program_map *programs)
{
	vector_for_each(function, &features->bpf_functions) {
		const struct perf_bpf_function **first =
			program_map_insert(programs, function->program_id);

		if (!first)
			return false;
		if (!*first)
			*first = function;
	}
	return true;
}

static bool attach_program(struct image_store *store, const struct perf_features *features,
			   const struct perf_bpf_function *first,
			   const struct registration_map *registrations)
{
	for (const struct perf_bpf_function *function = first;
	     function <= vector_last(&features->bpf_functions) &&
	     function->program_id == first->program_id;
	     function++) {
		struct change **change = registration_map_find(registrations, function->address);

		if (!change || (*change)->map.image || !function->code.size)
			continue;
		(*change)->map.image = image_of_kernel_code(store, *change, function->code);
		if (!(*change)->map.image)
			return false;
	}
	return true;
}

/* Addresses are reused. The event that names a program follows the KSYMBOLs of its functions. */
bool journal_attach_bpf_code(struct journal *journal, struct image_store *store,
			     const struct perf_features *features)
{
	AUTO(registration_map_deinit) struct registration_map latest = { 0 };
	AUTO(program_map_deinit) struct program_map programs = { 0 };

	if (!index_programs(features, &programs))
		return false;
	vector_for_each(change, &journal->changes) {
		if (change->kind == CHANGE_KERNEL_CODE_ADDED) {
			struct change **slot = registration_map_insert(&latest, change->map.start);

			if (!slot)
				return false;
			*slot = change;
		} else if (change->kind == CHANGE_BPF_LOADED) {
			const struct perf_bpf_function **first =
				program_map_find(&programs, change->bpf_program);

			if (first && *first &&
			    !attach_program(store, features, TAKE(*first), &latest))
				return false;
		}
	}
	return true;
}
