// Throws through a frame with a destructor, and calls checkpoint() before, during and after.
extern "C" {

void checkpoint()
{
	__asm__ volatile("");
}

void throw_number()
{
	checkpoint();
	throw 1;
}

void clean_up()
{
	struct guard {
		__attribute__((always_inline)) ~guard()
		{
			checkpoint();
		}
	} on_exit;

	throw_number();
}

void catch_number()
{
	try {
		clean_up();
	} catch (int) {
		checkpoint();
	}
}
}

int main()
{
	catch_number();
	checkpoint();
}
