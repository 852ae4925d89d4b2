/* What the files of the walker offer one another. */
#pragma once

#include "decoder/pt/token.h"
#include "decoder/pt/walker.h"

/* walker_position.c: finding and losing the position */

/* Opens a gap, after which nothing is followed until an IP packet leads to known code. */
void walker_lose(struct walker *walker, enum gap_cause cause);
/* True for FLOW_OK. Anything else opens a gap. */
bool walker_check(struct walker *walker, enum flow_result result);
void walker_mark_gap(struct walker *walker, enum gap_cause cause, enum gap_cause symptom,
		     unsigned flags);
/* Counts the bytes of an open gap up to `end`. */
void walker_count_gap_bytes(struct walker *walker, const uint8_t *end);
/* Tracing was switched on at `ip`. */
void walker_begin(struct walker *walker, uint64_t ip, unsigned flags);
/* Tracing was on, somewhere, and is now at `ip`. Follows it from there if the code is known. */
void walker_try_to_resume(struct walker *walker, uint64_t ip, unsigned flags);
/* A far transfer has moved the position: the mode and the guest flag that were announced apply. */
void walker_land(struct walker *walker);
void walker_stop(struct walker *walker);
/* Whether the packets ahead show that a FUP just read is spurious (BDM70, APL12). */
bool walker_foresees_tracing_off(const struct walker *walker);

/* walker_branches.c */

void walker_on_tnt(struct walker *walker, uint64_t tnt);
/* For what is left of a TNT that has been begun. */
void walker_spend_bits(struct walker *walker, uint64_t tnt);
void walker_on_tip(struct walker *walker, uint64_t target);
void walker_on_pge(struct walker *walker, const struct packet *packet);
void walker_on_pgd(struct walker *walker, uint64_t target);
void walker_on_fup(struct walker *walker, uint64_t ip);
void walker_on_overflow(struct walker *walker);
/* Any of the above, when the code is not walked. */
void walker_hop(struct walker *walker, const struct packet *packet);

/* walker_time.c */

/* After an MTC or CYC, off the fast path: tells the host if a sleep has gone into another window.
 */
void walker_check_window_edge(struct walker *walker);
void walker_on_timing(struct walker *walker, const struct packet *packet, unsigned flags);
/* As walker_step(), for a packet that has been scanned. Unless it `marks`, only returns the time.
 */
struct mark_time walker_on_scanned_timing(struct walker *walker, const struct tokens *tokens,
					  size_t index, bool marks);
/* Tells the host if `ticks` is past its deadline. */
void walker_reach_time(struct walker *walker, uint64_t ticks);
/* The time to reach before going from `from` to `to`, after `more` instructions not yet retired. */
uint64_t walker_arrival_time(struct walker *walker, uint64_t from, uint64_t to, unsigned more);

/* walker_lookahead.c */

/* Whether a TSC agrees with its neighbours. */
bool walker_believes_tsc(struct walker *walker, uint64_t tsc);
/*
 * After a TSC. Damage often reads as a CYC or an MTC, and as time never goes back, a jump beyond
 * the next PSB would give the intact trace after it to the wrong tasks.
 */
void walker_limit_clock(struct walker *walker);
/* Whether they have tried to go further beyond that limit than a healthy trace does. */
bool walker_has_refused_jump(const struct walker *walker);
/* The next TSC in this segment, or UINT64_MAX if there is none before an MTC. */
uint64_t walker_next_tsc(struct walker *walker);

/* walker_events.c: everything that is neither flow nor time */

void walker_on_event(struct walker *walker, const struct packet *packet);
/* Marks the events that are held, at `ip`, or at the position if that is 0. */
void walker_release_events(struct walker *walker, uint64_t ip);
void walker_set_transaction(struct walker *walker, bool inside);
/* Gives a value to the emulated PTWRITE that the flow has just passed. */
void walker_read_emulated_ptwrite(struct walker *walker);

static inline enum x86_mode mode_of_payload(uint64_t payload)
{
	if (payload & MODE_CS_L)
		return X86_MODE_64;
	return payload & MODE_CS_D ? X86_MODE_32 : X86_MODE_16;
}

/* walker_psb.c */

/* Reads the PSB+ at the start of the current segment. False if it is damaged. */
bool walker_on_psb(struct walker *walker);

static inline uint64_t walker_offset_of(const struct walker *walker, const uint8_t *at)
{
	return walker->input.offset + (uint64_t)(at - walker->input.bytes.data);
}

static inline const uint8_t *walker_input_end(const struct walker *walker)
{
	return walker->input.bytes.data + walker->input.bytes.size;
}
