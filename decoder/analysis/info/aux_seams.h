/*
 * Where each AUXTRACE record's trace really ends. The recorder pads it with up to seven zeros, and
 * only the offset in the next record of the same queue tells how many.
 */
#pragma once

#include "decoder/analysis/info/packet_list.h"
#include "perfdata/bodies.h"
#include "perfdata/file.h"

/* By the address of the trace, for those records that a later one continues: the true size. */
DEFINE_U64_MAP(aux_seam_map, size_t);

struct aux_seams {
	struct aux_seam_map sizes;
};

/* Reads all records of the file. */
bool aux_seams_init(struct aux_seams *seams, const struct perf_file *file, struct error *err);
void aux_seams_deinit(struct aux_seams *seams);

/* A record's trace, without its padding if the stream goes on after it. */
struct stream_part aux_seams_part(const struct aux_seams *seams,
				  const struct perf_auxtrace *auxtrace);
