/*
 * Straight-line ranges, as an LBR yields them, from a trace as well.
 *
 * Block counts do not say which way into a stretch of code went with which way out. The ranges of a
 * trace are therefore not those that ran, but a few that give every instruction and every
 * fall-through its exact count, which is all that an optimiser takes from them.
 */
#pragma once

#include "decoder/analysis/code/profile.h"

/* Fills empty `ranges`, sorted by offset. False if memory ran out. */
bool code_ranges_init(struct code_ranges *ranges, const struct image_profile *code);
void code_ranges_deinit(struct code_ranges *ranges);

/* The order of ranges, for sorting. */
int code_range_compare(const void *left, const void *right);
