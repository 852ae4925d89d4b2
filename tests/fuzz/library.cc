// A seed with what the other small binaries lack: a PLT, exception tables and mangled names.
void imported(int);

namespace library {
int guarded(int n)
{
	try {
		imported(n);
	} catch (int thrown) {
		return thrown;
	}
	return 0;
}
}
