/*
 * Instructions as Zydis reads them, spelled as capstone spells the others. The library is loaded
 * only when one of these is made, so that no other command takes longer to start.
 */
#pragma once

#include "arch/x86/insn.h"
#include "base/error.h"
#include "base/text.h"

struct zydis;

struct zydis *zydis_create(struct error *err);
/* Accepts NULL. */
void zydis_destroy(struct zydis *zydis);

enum zydis_reading {
	ZYDIS_UNKNOWN, /* the bytes are not exactly one instruction that it knows */
	ZYDIS_CLASSIC, /* of the base set or x87, whose AT&T names capstone knows */
	ZYDIS_SPELLED,
};

/* Adds text only for the last of those. */
enum zydis_reading zydis_disassemble(const struct zydis *zydis, struct bytes code, uint64_t address,
				     enum x86_mode mode, struct text *out);
