/* Each level of Doubled doubles the length of a name, and adds a few bytes to its mangled form. */
template <class A, class B> struct Pair {};
template <int N, class T = int> struct Doubled : Doubled<N - 1, Pair<T, T>> {};
template <class T> struct Doubled<0, T> {
	using type = T;
};
using Huge = Doubled<DEPTH>::type;

static volatile long sink;

template <class T> static inline __attribute__((always_inline)) void inlined()
{
	for (int i = 0; i < 1000; i++)
		sink = i;
}

template <class T> __attribute__((noinline)) void called()
{
	inlined<T>();
}

template <class... Pack> void expands(Pair<Huge, Pack>...)
{
	[]() __attribute__((noinline)) { called<Huge>(); sink = 0; }();
}

int main()
{
	expands<int>({});
	called<Doubled<2>::type>();
}
