/* Each of these calls is the last instruction of its function, and so returns into the next. */
#include "common.h"

FUNCTION void at_end(void)
{
	checkpoint();
	STAY();
}

FUNCTION __attribute__((noreturn)) void die(void)
{
	checkpoint();
	exit(0);
}

FUNCTION __attribute__((noreturn)) void give_up(void)
{
	die();
}

int main(void)
{
	atexit(at_end);
	give_up();
}
