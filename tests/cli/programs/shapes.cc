/* Templates, lambdas, overloads and exceptions. With an argument it takes other ways. */
#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "../programs/./shapes.h"

namespace
{
volatile int sink;

struct square : shape {
	int side;

	explicit square(int length) : side(length) {}
	int area() const override { return side * side; }
};

struct dot : shape {
	int area() const override { return 1; }
};

void note(int value)
{
	sink = value;
}

void note(double value)
{
	sink = static_cast<int>(value) + sink;
}
}

void never_called()
{
	std::puts("impossible");
}

std::string greeting = "a string that is made before main, on the heap";
std::function<void(int)> on_error;

int main(int argc, char **)
{
	std::vector<std::unique_ptr<shape>> shapes;

	on_error = [](int code) {
		std::printf("error %d\n", code);
	};
	for (int i = 0; i < 50; i++)
		if (argc > 1)
			shapes.push_back(std::make_unique<dot>());
		else
			shapes.push_back(std::make_unique<square>(i * 7 % 13));
	std::sort(shapes.begin(), shapes.end(), [](auto &a, auto &b) { return a->area() < b->area(); });
	for (auto &each : shapes)
		note(clamped(each->area(), 3, 90));
	note(argc * 1.5);
	try {
		if (argc > 1)
			throw std::runtime_error(greeting);
	} catch (const std::exception &) {
		on_error(argc);
	}
}
