#include "base/progress_hook.h"

bool progress_hook_check(const struct progress_hook *hook, struct error *err)
{
	return !progress_hook_is_cancelled(hook) || error_set(err, ERROR_CANCELLED, "cancelled");
}

bool progress_hook_update(const struct progress_hook *hook, uint64_t done, uint64_t total,
			  struct error *err)
{
	if (hook->update && !hook->update(hook->context, done, total) && hook->cancelled)
		atomic_store(hook->cancelled, true);
	return progress_hook_check(hook, err);
}
