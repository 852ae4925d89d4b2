/*
 * Intel PT packets, one at a time, as the SDM defines them (volume 3, "Trace Packets and Data
 * Types"). This layer gives their fields and no meaning. Pure, so any thread may call it.
 */
#pragma once

#include "base/cursor.h"

enum {
	PSB_SIZE = 16,
	/* How far to look for the packets of a PSB+. They take under a hundred bytes. */
	PSB_PLUS_MAX_SIZE = 1024,
};

enum packet_type {
	PACKET_PAD,
	PACKET_TNT, /* short or long */
	PACKET_TIP,
	PACKET_TIP_PGE,
	PACKET_TIP_PGD,
	PACKET_FUP,
	PACKET_MODE_EXEC,
	PACKET_MODE_TSX,
	PACKET_PIP,
	PACKET_VMCS,
	PACKET_TSC,
	PACKET_TMA,
	PACKET_MTC,
	PACKET_CYC,
	PACKET_CBR,
	PACKET_PSB,
	PACKET_PSBEND,
	PACKET_OVF,
	PACKET_STOP,
	PACKET_MNT,
	PACKET_PTW,
	PACKET_MWAIT,
	PACKET_PWRE,
	PACKET_EXSTOP,
	PACKET_PWRX,
	PACKET_BBP,
	PACKET_BIP,
	PACKET_BEP,
	PACKET_CFE,
	PACKET_EVD,
	PACKET_TRIG,
	PACKET_TYPE_COUNT
};

/* How much of an address an IP packet holds. The values are those of its IPBytes field. */
enum ip_form {
	IP_SUPPRESSED = 0,
	IP_LOW_16 = 1,
	IP_LOW_32 = 2,
	IP_SIGNED_48 = 3,
	IP_LOW_48 = 4,
	IP_FULL = 6,
};

/* Bits of the payload of MODE.Exec, MODE.TSX and PIP. */
enum { MODE_CS_L = 1, MODE_CS_D = 2, MODE_INTERRUPTS_ON = 4 };
enum { MODE_IN_TRANSACTION = 1, MODE_ABORTED = 2 };
enum { PIP_NON_ROOT = 1 };

struct packet {
	enum packet_type type;
	uint8_t size;
	bool fup_follows; /* the IP bit of PTW, EXSTOP, BEP, CFE and TRIG */
	/*
	 * The packet's main field, as a little-endian number.
	 * TNT: the bits, the oldest highest. IP packets: the bytes given. TMA: the CTC.
	 * PIP: CR3 >> 4 with PIP_NON_ROOT. VMCS: the address >> 12. CBR: the ratio in bits 7:0.
	 * BBP: the block type. CFE: the vector. TRIG: the triggers in bits 7:0, flags in 15:8.
	 */
	uint64_t payload;
	union {
		unsigned bit_count;    /* TNT */
		enum ip_form ip_form;  /* TIP, TIP.PGE, TIP.PGD, FUP */
		unsigned fast_counter; /* TMA */
		unsigned value_size;   /* PTW; for BBP, of the items that follow */
		unsigned id;	       /* BIP: the item. CFE, EVD: the type */
		unsigned instructions; /* TRIG, if its size is 5 */
	};
};

/* What decoding a packet has to know about earlier ones. Zero it at a PSB. */
struct packet_context {
	uint8_t item_size; /* inside a BBP block, where some TNT bytes mean BIP; else 0 */
};

enum packet_result {
	PACKET_OK,
	PACKET_CUT_SHORT, /* it goes on past the bytes given, or there are none */
	PACKET_INVALID,
};

/* Decodes the packet at the start of `bytes`. Each PAD byte is a packet. */
enum packet_result packet_decode(struct bytes bytes, struct packet_context *context,
				 struct packet *packet);

/* The SDM's name, such as "TIP.PGE". */
const char *packet_name(enum packet_type type);

/* The offset of the first PSB in `bytes`, or bytes.size if there is none. */
size_t packet_find_psb(struct bytes bytes);

/* The address that an IP packet stands for. A suppressed one leaves `last_ip` as it is. */
static inline uint64_t packet_expand_ip(enum ip_form form, uint64_t payload, uint64_t last_ip)
{
	static const struct {
		uint64_t kept, given, sign;
	} forms[8] = {
		[IP_SUPPRESSED] = { UINT64_MAX, 0 },
		[IP_LOW_16] = { -BIT(16), BIT(16) - 1 },
		[IP_LOW_32] = { -BIT(32), BIT(32) - 1 },
		[IP_SIGNED_48] = { 0, BIT(48) - 1, BIT(47) },
		[IP_LOW_48] = { -BIT(48), BIT(48) - 1 },
		[IP_FULL] = { 0, UINT64_MAX },
	};
	uint64_t sign = forms[form].sign;

	return (last_ip & forms[form].kept) | (((payload & forms[form].given) ^ sign) - sign);
}

/* First bytes, for loops that pick the common packets out themselves. */
enum {
	OPCODE_PAD = 0x00,
	OPCODE_EXTENDED = 0x02,
	OPCODE_IP_MASK = 0x1f, /* the bits above it are the enum ip_form */
	OPCODE_TIP = 0x0d,
	OPCODE_TIP_PGE = 0x11,
	OPCODE_TIP_PGD = 0x01,
	OPCODE_FUP = 0x1d,
	OPCODE_MTC = 0x59,
};

static inline bool opcode_is_short_tnt(uint8_t opcode)
{
	return !(opcode & 1) && opcode > OPCODE_EXTENDED;
}

static inline bool opcode_is_cyc(uint8_t opcode)
{
	return (opcode & 3) == 3;
}

/* Whether a CYC has more than its first byte. */
static inline bool cyc_is_long(uint8_t opcode)
{
	return opcode & 4;
}

/* The bytes that follow the opcode of an IP packet, or -1 for a reserved form. */
static inline int ip_form_size(unsigned form)
{
	static const int8_t sizes[8] = { 0, 2, 4, 6, 6, -1, 8, -1 };

	return sizes[form];
}

/* The eight bytes at `at`, which the caller has checked are there. */
static inline uint64_t load_little_endian(const uint8_t *at)
{
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	return HOST_IS_BIG_ENDIAN ? __builtin_bswap64(word) : word;
}

/* The address in the IP packet at `at`, which has an IP and at least nine bytes to read. */
static inline uint64_t packet_read_ip(const uint8_t *at, uint64_t last_ip)
{
	return packet_expand_ip((enum ip_form)(at[0] >> 5), load_little_endian(at + 1), last_ip);
}
