/* The members of JSON that say where an instruction is. */
#pragma once

#include "base/format/json.h"
#include "decoder/image/dwarf/source.h"
#include "decoder/samples/sample.h"

/* "offset", and the "address" that objdump shows if the binary is at hand. */
void code_print_place(struct json *json, struct image *image, uint64_t offset);
/* Those after "symbol" and "dso". `image` may be NULL. */
void code_print_function_at(struct json *json, struct image *image, uint64_t offset);
/* "source", unless nothing is known. */
void code_print_source(struct json *json, struct source_location location);
/* An object with all of these, and the "build_id". */
void code_print_instruction(struct json *json, const char *key, struct place place);
