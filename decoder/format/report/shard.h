/* report --shard: what a share of a recording must say for `merge` to trust it. */
#pragma once

#include "base/format/json.h"
#include "base/options/parser.h"
#include "decoder/analysis/profile/profile.h"

/* Fills a struct shard. */
extern const struct option_group shard_group;

/* The member "shard", unless the profile is of the whole. */
void report_print_shard(struct json *json, const struct profile *profile);
