// The comments say how often each function is called, so a count tells which ones a name matched.
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#define KEPT __attribute__((noipa))

volatile int sink;

KEPT void parse(int x) { sink = x; }				  // 1
KEPT void parse(const char *text, int at) // 2
{
	sink = text[at];
#ifdef LONGER
	for (int i = 0; i < 1000; i++) sink = i; // grows
#endif
}

namespace json {
KEPT void parse(int x) { sink = 2 * x; } // 4

struct Value {
	KEPT int operator*() const { return sink; }		  // 8
	KEPT int operator[](int at) const { return sink + at; } // 16
};
} // namespace json

template <class T> KEPT void store(const T &) { sink = sizeof(T); } // 32 and 64

// gcc makes a clone of it, with no parameter. 128
static __attribute__((noinline)) void scale(int by) { sink = sink * by; }

namespace audit {
static inline __attribute__((always_inline)) void stamp() { sink = sink + 1; }
} // namespace audit

KEPT void work()
{
	for (int i = 0; i < 200; i++)
		audit::stamp();
}

// It runs once on its own, and 256 times in main.
static inline __attribute__((always_inline)) void tally() { sink = sink + 3; }
static void (*volatile tally_alone)() = tally;

KEPT int odd(int n);
KEPT int even(int n) { return sink = n ? odd(n - 1) : (work(), 1); } // 501
KEPT int odd(int n) { return sink = n ? even(n - 1) : 0; }	     // 500
KEPT int descend(int n) { return sink = n ? descend(n - 1) : (work(), 0); } // 301

KEPT void left() { work(), sink = 0; }
KEPT void right() { work(), sink = 0; }
KEPT void both() { left(), right(), sink = 0; }

#define TIMES(count, call)              \
	for (int i = 0; i < count; i++) \
	call

int main()
{
	json::Value value;
	std::map<std::string, std::vector<std::string>> table;

	TIMES(1, parse(i));
	TIMES(2, parse("ab", i));
	TIMES(4, json::parse(i));
	TIMES(8, *value);
	TIMES(16, value[i]);
	TIMES(32, store(i));
	TIMES(64, store(table));
	TIMES(128, scale(3));
	TIMES(256, tally());
	tally_alone();
	void *volatile block = malloc(1);
	free(block);
	even(1000);
	descend(300);
	both();
}
