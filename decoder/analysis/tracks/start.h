/* Where to start decoding for the tracks or the steps of some threads. */
#pragma once

#include "decoder/analysis/tracks/track_set.h"
#include "decoder/query/index.h"

/*
 * For a replay of the windows of `query`, and the threads that pass `filter`. `summary` may be
 * NULL. If it is not, a thread needs no decoding unless that has summed up some of its calls there.
 */
struct replay_start tracks_find_start(const struct query *query, const struct filter *filter,
				      const struct track_set *summary);
