// Has calls through the PLT, templates, aliases and inlined functions.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

struct Tally {
	std::map<std::string, int> counts;
	void add(const char *word);
};

void Tally::add(const char *word)
{
	counts[word]++;
}

// Taking the address of a function that is also called moves its stub to .plt.got.
int (*volatile say)(const char *);

int main(int argc, char **argv)
{
	Tally tally;

	say = std::puts;
	for (int i = 0; i < argc; i++)
		tally.add(argv[i]);
	for (const auto &entry : tally.counts)
		std::puts(entry.first.c_str());
}
