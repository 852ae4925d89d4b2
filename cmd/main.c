#include <stdio.h>

int main(void)
{
	fputs("ptdecode: no commands yet\n", stderr);
	return 2;
}
