// Sorts, groups and measures a scene of shapes, through virtual calls that no predictor can learn.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace {

struct Shape {
	virtual ~Shape() = default;
	virtual std::string name() const = 0;
	virtual double area() const = 0;
};

using Shapes = std::vector<std::unique_ptr<Shape>>;

struct Circle : Shape {
	double radius;

	explicit Circle(double radius) : radius(radius) {}
	std::string name() const override { return "circle"; }
	double area() const override { return M_PI * radius * radius; }
};

template <int sides> struct Polygon : Shape {
	double side;

	explicit Polygon(double side) : side(side) {}
	std::string name() const override { return std::to_string(sides) + "-gon"; }
	double area() const override { return sides * side * side / (4 * std::tan(M_PI / sides)); }
};

struct Scaled : Shape {
	std::unique_ptr<Shape> original;
	double factor;

	Scaled(std::unique_ptr<Shape> shape, double by) : original(std::move(shape)), factor(by) {}
	std::string name() const override { return "scaled " + original->name(); }
	double area() const override { return factor * factor * original->area(); }
};

struct Group : Shape {
	Shapes members;

	explicit Group(Shapes shapes) : members(std::move(shapes)) {}
	std::string name() const override { return "group with a " + members.front()->name(); }
	double area() const override
	{
		double sum = 0;

		for (const auto &member : members)
			sum += member->area();
		return sum;
	}
};

Shapes random_shapes(std::mt19937 &random, size_t count);

std::unique_ptr<Shape> random_shape(std::mt19937 &random)
{
	double size = std::uniform_real_distribution<>(0.5, 2)(random);

	switch (random() % 7) {
	case 0: return std::make_unique<Circle>(size);
	case 1: return std::make_unique<Polygon<3>>(size);
	case 2: return std::make_unique<Polygon<4>>(size);
	case 3: return std::make_unique<Polygon<5>>(size);
	case 4: return std::make_unique<Polygon<8>>(size);
	case 5: return std::make_unique<Scaled>(random_shape(random), size);
	default: return std::make_unique<Group>(random_shapes(random, 2 + random() % 4));
	}
}

Shapes random_shapes(std::mt19937 &random, size_t count)
{
	Shapes shapes;

	while (shapes.size() < count)
		shapes.push_back(random_shape(random));
	return shapes;
}

} // namespace

int main()
{
	std::mt19937 random(1);
	std::map<std::string, double> areas;

	for (int scene = 0; scene < 80; scene++) {
		Shapes shapes = random_shapes(random, 2000);

		std::sort(shapes.begin(), shapes.end(),
			  [](const auto &a, const auto &b) { return a->area() < b->area(); });
		for (const auto &shape : shapes)
			areas[shape->name()] += shape->area();
	}
	for (const auto &[name, area] : areas)
		std::printf("%s: %.1f\n", name.c_str(), area);
}
