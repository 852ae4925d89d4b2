// Each run is the work of one of two threads; an argument makes it the second. The comments in
// capitals mark the answers that tests/cli/instructions.bats expects.
#include <atomic>

struct alignas(64) Stats {
	std::atomic<long> hits;
	volatile long misses;
} stats;

struct alignas(64) Total {
	std::atomic<long> requests;
} total;

volatile unsigned sink;

int main(int argc, char **)
{
	unsigned random = 1;

	for (int i = 0; i < 400; i++) {
		random = random * 1664525 + 1013904223;
		if (random >> 31) // COIN
			sink;
		if (argc > 1)
			stats.misses = i; // MISSES
		else
			stats.hits.fetch_add(1, std::memory_order_relaxed); // HITS
		total.requests.fetch_add(1, std::memory_order_relaxed);	    // TOTAL
	}
	return stats.misses < 0;
}
