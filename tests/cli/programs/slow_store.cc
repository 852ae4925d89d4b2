// Three methods with a rare slow path each. The comments mark the lines that the tests expect.
#include <algorithm>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace store
{

struct Codec {
	virtual ~Codec() = default;
	virtual size_t decode(const std::string &text) const = 0;
};

struct Plain : Codec {
	size_t decode(const std::string &text) const override
	{
		return text.size();
	}
};

struct Legacy : Codec {
	size_t decode(const std::string &text) const override
	{
		std::string copy;
		for (int round = 0; round < 40; round++)
			copy += std::to_string(round) + text;
		return copy.size();
	}
};

class Table
{
	std::map<int, std::string> rows;
	std::vector<int> recent;
	std::unique_ptr<Codec> codecs[2] = { std::make_unique<Plain>(),
					     std::make_unique<Legacy>() };

	void trim()
	{
		std::sort(recent.begin(), recent.end());
		recent.clear();
	}

      public:
	Table()
	{
		recent.reserve(1024);
		for (int key = 0; key < 64; key++)
			rows[key] = "value of " + std::to_string(key);
	}

	[[gnu::noinline]] size_t get(int key, int version)
	{
		return codecs[version]->decode(rows.at(key % 64)) + 1; // decodes
	}

	[[gnu::noinline]] void touch(int key)
	{
		recent.push_back(key * 7919 % 1009);
		if (recent.size() == 700)
			trim(); // trims
	}

	[[gnu::noinline]] size_t find(int key)
	{
		try {
			return rows.at(key).size(); // throws
		} catch (const std::out_of_range &) {
			return 0;
		}
	}
};

} // namespace store

int main()
{
	store::Table table;
	volatile size_t sum = 0;

	for (int i = 0; i < 3000; i++) {
		sum = sum + table.get(i, i % 600 == 300);
		table.touch(i);
		sum = sum + table.find(i % 750 == 400 ? -1 : i % 64);
	}
}
