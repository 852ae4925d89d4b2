/* For functions that are compiled a second time with AVX2, and chosen at run time. */
#pragma once

#include "base/compiler.h"

#ifdef __x86_64__
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

/* Whether a function marked FOR_AVX2 can run. */
static inline bool cpu_has_avx2(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
	       __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}
#else
#define FOR_AVX2

static inline bool cpu_has_avx2(void)
{
	return false;
}
#endif
