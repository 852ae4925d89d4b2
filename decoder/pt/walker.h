/*
 * The walker turns packets into a path. It handles every packet, and is the reference for the
 * engine.
 *
 * It works a PSB segment at a time, so damage never reaches past the next PSB. After a PSB+, all
 * that it knows fits in a `walker_carry`; another walker that resumes from that carry goes on
 * exactly as this one would have. One thread at a time.
 */
#pragma once

#include "decoder/flow/flow.h"
#include "decoder/pt/charge.h"
#include "decoder/pt/clock.h"
#include "decoder/pt/packet_stream.h"

enum walk_depth {
	WALK_INSTRUCTIONS,
	WALK_HOPS, /* no code is read: only the addresses in packets are marked */
	WALK_PSBS, /* only those in PSB+ */
};

struct walker_config {
	struct clock_rates rates;
	unsigned errata;
	enum walk_depth depth;
	enum charge_detail charges;
	/* Time is charged in units of 2^this ticks, so that few CYCs need a draw. */
	uint8_t charge_shift;
	bool looks_back; /* draws need the steps before a CYC, even if the engine only counts */
	uint64_t kernel_start; /* the lowest address of the kernel */
	bool has_filters;
	bool lacks_filters; /* there may have been address filters that the view does not know */
	bool only_walks;    /* the engine is to leave every packet to the walker */
	bool skips_guests;  /* the view has no code for what runs in non-root mode */
};

enum walk_event {
	WALK_BEGINS,	  /* at the address, after the mark is made */
	WALK_ENDS,	  /* after the mark */
	WALK_INTERRUPTED, /* an interrupt has gone to the address */
	WALK_GOES_FAR,	  /* so has a far branch, such as the return from an interrupt */
	WALK_IS_LOST,	  /* at the address, or 0; before the mark */
	WALK_SYNC_POINT,  /* a PSB+ decoded cleanly; the address is 0 if tracing is off */
};

/* Who is told what happens, and decides whose code runs. Embed it. */
struct walker_host {
	struct code_view view;
	/* Time has reached the walker's deadline. The host must move that beyond the clock. */
	void (*on_deadline)(struct walker_host *host, uint64_t ticks);
	void (*on_event)(struct walker_host *host, enum walk_event event, uint64_t address);
	void (*on_gap)(struct walker_host *host, const struct mark *gap);
	/*
	 * User space is about to be entered at `address`, between the clock's time and `latest`,
	 * which is past the deadline. Returns the time to go on with. It must not change the view.
	 */
	uint64_t (*date_arrival)(struct walker_host *host, uint64_t address, uint64_t estimate,
				 uint64_t latest);
};

/* A range of a stream with no break in it. */
struct walker_input {
	/*
	 * Up to the stop, and then far enough to judge a TSC by its successors: to the end of the
	 * second PSB+ after the stop, or to the end of the stream.
	 */
	struct bytes bytes;
	size_t stop;	      /* the walk ends with the PSB+ that starts here, or at bytes.size */
	uint64_t offset;      /* of the first byte in the stream */
	uint64_t reference;   /* a TSC read after the bytes were written, or 0 */
	bool starts_anywhere; /* as a ring buffer does: what precedes the first PSB is no damage */
	bool restarts;	      /* after lost data, with packets that need no PSB */
	bool ends_anywhere;   /* the caller knows why, so a last packet cut short is no damage */
};

enum tracing {
	TRACING_OFF,
	TRACING_ON,
	TRACING_BLIND,	    /* probably on, but the position is lost */
	TRACING_OVERFLOWED, /* the next FUP or TIP.PGE will tell */
};

/* What the processor is doing, as far as the packets have said. Zeroed, it is a fresh start. */
struct walker_status {
	uint8_t tracing;	 /* enum tracing */
	uint8_t mode, next_mode; /* enum x86_mode; the next takes over at a TIP */
	bool non_root, next_non_root;
	bool interrupts_on, in_transaction;
	bool in_gap;	   /* no code has been followed since the last gap */
	bool lacks_calls;  /* a gap in this segment has emptied the return stack */
	uint8_t gap_cause; /* of the last gap */
	uint8_t interval;  /* enum interval */
	bool doubts_tsc;   /* the last one, and so the TMA that goes with it */
	bool may_lag;	   /* the MTCs or CYCs before the last TSC had gone beyond it */
	bool after_cyc;	   /* the last packet was a CYC */
};

/* The ticks in the whole units that end between two times. */
static inline uint64_t walker_chargeable(const struct walker_config *config, uint64_t from,
					 uint64_t to)
{
	return ((to >> config->charge_shift) - (from >> config->charge_shift))
	       << config->charge_shift;
}

/* What has happened since the last timing packet. */
enum interval {
	INTERVAL_TRACED,
	INTERVAL_BEGAN_OFF, /* as when the trace unit is switched on: a TSC, and then the TIP.PGE */
	INTERVAL_BROKEN,    /* tracing stopped, or there was a gap, for a time that is not known */
};

/* What has been left for the next draw. */
struct uncharged {
	uint64_t ticks, instructions;
};

struct walker_carry {
	struct walker_status status;
	struct trace_clock clock;
	uint64_t ip, last_ip;
	uint64_t untimed_instructions;
	struct uncharged uncharged;
	uint32_t charged_block;
	size_t bytes_past_psb;
};

/* The packets that wait for a FUP to give them an address, and the FUP that waits for a TIP. */
struct binding {
	struct mark held[8];
	unsigned held_count;
	unsigned fups_owed;
	bool may_take_fup; /* a MODE.Exec came last */
	bool aborts;
	bool interrupted; /* at the walker's position */
	unsigned cr3_writes;
	uint8_t pebs_block;
};

/* The TSCs ahead, and first those of the next PSBs, as far as they have been looked up. */
struct tsc_lookahead {
	const uint8_t *from; /* the end of the segment that this is for */
	unsigned count;
	uint64_t payloads[2]; /* 0 where there is none, or only a guest's */
	/* No TSC of the current segment lies before `scanned_to`. One that ends there has `tsc`. */
	const uint8_t *scanned_to;
	uint64_t tsc;
};

struct walker_losses {
	uint64_t undecoded_bytes;
	uint64_t bytes_before_sync; /* before the first PSB of an input that starts anywhere */
	uint64_t erratum_repairs;
	uint64_t untimed_ticks, untimed_instructions; /* as in struct trace_counts */
};

struct walker {
	const struct walker_config *config;
	struct walker_host *host;
	struct code_view_key view_key;
	/* The host's to set. The second is where a window of time next begins or ends, or 0. */
	uint64_t deadline, window_edge;

	struct walker_input input;
	struct packet_stream packets;
	const uint8_t *gap_start;
	bool done;

	struct walker_status status;
	struct binding binding;
	struct trace_clock clock;
	struct tsc_lookahead lookahead;
	uint64_t timed_instructions; /* flow.instructions at the last timing packet */
	uint32_t charged_block;	     /* that of the last branch to spend a packet; 0 while off */
	uint32_t timed_block;	     /* the one at hand at the last timing packet, or 0 */
	struct uncharged uncharged;
	struct flow flow;
	struct walker_losses losses;
};

/* The walker borrows all four. The host must then call walker_set_view(). */
void walker_init(struct walker *walker, const struct walker_config *config,
		 struct walker_host *host, struct block_cache *block_cache, struct path *path);

/* Before a start in mid-stream: takes over what a PSB+ may not say from an earlier carry. */
void walker_assume(struct walker *walker, const struct walker_carry *earlier);
/* Starts at the first PSB of the input, or at its first byte if it `restarts`. */
void walker_start(struct walker *walker, const struct walker_input *input);
/* Goes on from a carry, in an input that starts with the PSB at which that was taken. */
void walker_resume(struct walker *walker, const struct walker_input *input,
		   const struct walker_carry *carry);

/* Adds the next packet, or the next PSB+, to the path. False once the walk is done or has failed.
 */
bool walker_step(struct walker *walker);

/* After a walk that ended at a PSB. */
struct walker_carry walker_carry(const struct walker *walker);

/* For the host: the view now gives the answers that `key` stands for. */
void walker_set_view(struct walker *walker, struct code_view_key key);
/* For the host: a time that the position is no later than, by the packets ahead, or UINT64_MAX. */
uint64_t walker_latest_time(struct walker *walker);
/* For the host: perf's estimate of the time after `more` further instructions, or 0. */
uint64_t walker_estimated_time(const struct walker *walker, uint64_t more);
/* For the host: no later code may take the time that was left for it, so that is untimed. */
void walker_drop_uncharged(struct walker *walker);
/* For the host: the stream breaks off here. */
void walker_break_off(struct walker *walker, enum gap_cause cause);
