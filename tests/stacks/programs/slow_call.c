/* One request in 100,000 is slow, because of refill(). */
#include "common.h"

FUNCTION void spin(int turns)
{
	while (turns--)
		STAY();
}

FUNCTION void parse(void)
{
	spin(8);
	STAY();
}

FUNCTION void refill(int turns)
{
	spin(turns);
	STAY();
}

FUNCTION void serve(int request)
{
	parse();
	refill(request == 61803 ? 300000 : 1);
	STAY();
}

int main(void)
{
	for (int request = 0; request < 100000; request++)
		serve(request);
	return 0;
}
