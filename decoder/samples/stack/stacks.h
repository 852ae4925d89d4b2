/*
 * Makes the stack of each sample, by the method of its event and in the style that was asked for.
 */
#pragma once

#include "decoder/samples/sampler.h"
#include "decoder/samples/stack/chain.h"

struct stack_maker;

/* The file and the resolver must outlive the result. NULL if memory ran out. */
struct stack_maker *stack_maker_create(const struct perf_file *file, struct resolver *resolver,
				       const struct sampler_options *options);
/* Accepts NULL. */
void stack_maker_destroy(struct stack_maker *maker);

/*
 * The stack of a sample whose event has a method, and at which the resolver is aimed. `chain` is
 * its call chain. The stack lasts until the next call. NULL if memory ran out.
 */
const struct stack *stack_maker_make(struct stack_maker *maker, const struct sample *sample,
				     const struct chain_halves *chain);
/* Takes any record but a sample. Some put what earlier samples showed out of date. */
void stack_maker_note(struct stack_maker *maker, const struct perf_record *record);
