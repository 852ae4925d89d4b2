/* The times of files, as nanoseconds since 1970. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#define NS_PER_SECOND UINT64_C(1000000000)

/* 0 for a time before 1970. */
static inline uint64_t file_time(struct statx_timestamp time)
{
	return time.tv_sec < 0 ? 0 : (uint64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/* The latest that it can have been: some archives round times down, to two seconds. */
static inline uint64_t file_time_at_most(uint64_t time)
{
	return time % NS_PER_SECOND ? time : time + 2 * NS_PER_SECOND;
}
