/* The field synth: what a trace's events say. */
#include <inttypes.h>

#include "decoder/format/script/parts.h"

const struct payload_part *payload_parts(enum traced_kind kind)
{
	static const struct payload_part parts[TRACED_KIND_COUNT][4] = {
		[TRACED_MWAIT] = { { "hints", "hints", 7, 0, true },
				   { "extensions", "extensions", 33, 32, true } },
		[TRACED_PWRE] = { { "by_hardware", "hw", 7, 7 },
				  { "cstate", "cstate", 15, 12 },
				  { "sub_cstate", "sub-cstate", 11, 8 } },
		[TRACED_PWRX] = { { "deepest_cstate", "deepest cstate", 3, 0 },
				  { "last_cstate", "last cstate", 7, 4 },
				  { "wake_reason", "wake reason", 11, 8, true } },
	};

	return parts[kind];
}

const char *event_type_name(unsigned type)
{
	static const char *const names[] = { NULL,     "INTR",	      "IRET",	 "SMI",
					     "RSM",    "SIPI",	      "INIT",	 "VMENTRY",
					     "VMEXIT", "VMEXIT_INTR", "SHUTDOWN" };

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}

const char *event_datum_name(unsigned type)
{
	static const char *const names[] = { "PFA", "VMXQ", "VMXR" };

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}

static void add_number(struct text *text, const char *label, uint64_t value, bool is_hex)
{
	text_add_char(text, ' ');
	text_add(text, label);
	text_add(text, is_hex && value ? ": 0x" : ": ");
	(is_hex ? text_add_hex : text_add_decimal)(text, value, 0, ' ');
}

/* A value that spells a few letters is shown as those too. */
static void add_ptwrite(struct text *text, const struct sample *sample)
{
	uint64_t rest = sample->trace->payload;

	add_number(text, "IP", sample->trace->has_own_ip, false);
	add_number(text, "payload", rest, true);
	text_add_char(text, ' ');

	size_t start = text->length;

	for (; (uint8_t)rest >= ' ' && (uint8_t)rest <= '~'; rest >>= 8)
		text_add_char(text, (char)rest);
	if (rest)
		text->length = start;
	text_add_char(text, ' ');
}

static void add_frequency(struct text *text, const struct synth_config *config, uint8_t ratio)
{
	unsigned nominal = config->trace->settings.rates.max_nonturbo_ratio;

	text_printf(text, " cbr: %2u freq: %4" PRIu64 " MHz ", ratio,
		    (synth_config_frequency_khz(config, ratio) + 500) / 1000);
	if (nominal)
		text_printf(text, "(%3u%%) ", (1000u * ratio / nominal + 5) / 10);
}

static void add_event(struct text *text, const struct sample *sample)
{
	const struct sample_trace *trace = sample->trace;
	const char *name = event_type_name(trace->event_type);

	if (name)
		text_printf(text, " cfe: %s", name);
	else
		add_number(text, "cfe", trace->event_type, false);
	add_number(text, "IP", sample->trace->has_own_ip, false);
	add_number(text, "vector", trace->payload, false);
	for (size_t i = 0; i < trace->data_count; i++) {
		const struct event_datum *datum = &trace->data[i];

		if ((name = event_datum_name(datum->type)))
			add_number(text, name, datum->value, true);
		else
			text_printf(text, " EVD_%u: %#" PRIx64, datum->type, datum->value);
	}
}

void print_payload(struct line *line)
{
	enum { WIDTH = 34 };
	const struct sample_trace *trace = line->sample->trace;
	struct text *text = line->text;
	size_t start = text->length;

	if (!trace || line->sample->event->attr.type != PERF_TYPE_SYNTH)
		return;
	switch (trace->kind) {
	case TRACED_PTWRITE:
		add_ptwrite(text, line->sample);
		break;
	case TRACED_CBR:
		add_frequency(text, line->printer->style->config, (uint8_t)trace->payload);
		break;
	case TRACED_PSB:
		add_number(text, "psb offs", trace->payload, true);
		break;
	case TRACED_EVENT:
		add_event(text, line->sample);
		break;
	case TRACED_INTERRUPT_FLAG:
		text_printf(text, " IFLAG: %s %s branch", trace->payload ? "0->1" : "1->0",
			    trace->flags & FLAG_BRANCH ? "via" : "non");
		break;
	case TRACED_EXSTOP:
		add_number(text, "IP", trace->has_own_ip, false);
		break;
	default:
		for (const struct payload_part *part = payload_parts(trace->kind); part->key;
		     part++)
			add_number(text, part->label,
				   bits_of(trace->payload, part->high, part->low), part->is_hex);
		text_add_char(text, ' ');
	}
	pad_since(text, start, WIDTH);
}
