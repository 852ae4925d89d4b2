#include "tests/ptgen/libipt/raw_input.h"

#include <inttypes.h>

#include "tests/ptgen/support/fatal.h"
#include "tests/ptgen/support/files.h"

enum { CACHE_LIMIT = 1 << 30 };

int libipt_check(int status, const char *subject)
{
	if (status < 0)
		fatal("%s: libipt: %s", subject, pt_errstr(pt_errcode(status)));
	return status;
}

struct pt_config raw_trace_config(const char *path)
{
	struct bytes trace = file_read(path);
	struct pt_config config;

	pt_config_init(&config);
	config.begin = (uint8_t *)trace.data;
	config.end = config.begin + trace.size;
	return config;
}

void raw_images_add(struct pt_image *image, const char *list_path)
{
	struct pt_image_section_cache *cache = ALLOCATED(pt_iscache_alloc(NULL));
	FILE *list = fopen(list_path, "r");
	uint64_t offset, size, address;
	char path[512];

	if (!list)
		fatal("cannot read %s", list_path);
	pt_iscache_set_limit(cache, CACHE_LIMIT);
	while (fscanf(list, "%511s %" SCNx64 " %" SCNx64 " %" SCNx64, path, &offset, &size,
		      &address) == 4) {
		int section =
			libipt_check(pt_iscache_add_file(cache, path, offset, size, address), path);

		libipt_check(pt_image_add_cached(image, cache, section, NULL), path);
	}
	fclose(list);
}
