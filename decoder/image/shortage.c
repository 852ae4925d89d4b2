#include "decoder/image/shortage.h"

bool shortage_check(struct shortage *shortage)
{
	int number = errno;

	if (number == ENOMEM || number == EMFILE || number == ENFILE) {
		/* The first is the cause. */
		shortage->error_number = shortage->error_number ?: number;
		if (shortage->notify)
			shortage->notify(number);
	}
	return shortage->error_number;
}

int shortage_watch(void)
{
	int outer = errno;

	errno = 0;
	return outer;
}

bool shortage_end_watch(struct shortage *shortage, int outer)
{
	bool is_short = shortage_check(shortage);

	errno = outer;
	return is_short;
}
