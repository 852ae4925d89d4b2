/* Code in a header, which shapes.cc reaches by a roundabout path. */
#pragma once

template <class T> T clamped(T value, T least, T most)
{
	if (value < least)
		return least;
	return value > most ? most : value;
}

struct shape {
	int id = 7;

	virtual ~shape() = default;
	virtual int area() const = 0;
};
