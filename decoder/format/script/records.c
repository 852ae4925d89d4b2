#include "decoder/format/script/records.h"

#include <inttypes.h>

#include "decoder/format/display.h"
#include "perfdata/bodies.h"

/* What a record says after its name, and whom it is about. */
struct account {
	struct text *text;
	int32_t pid, tid;
	uint64_t time;	  /* for a record that has no sample_id */
	const char *name; /* NULL for the one that the task had by then */
};

static void add_file_identity(struct text *text, const struct perf_mmap *mmap)
{
	if (!mmap->has_build_id) {
		text_printf(text, " %02x:%02x %" PRIu64 " %" PRIu64, mmap->major, mmap->minor,
			    mmap->inode, mmap->inode_generation);
		return;
	}
	text_add(text, " <");
	for (size_t i = 0; i < mmap->build_id.size; i++)
		text_add_hex(text, mmap->build_id.bytes[i], 2, '0');
	text_add_char(text, '>');
}

static bool tell_mmap(const struct perf_record *record, struct account *account)
{
	struct text *text = account->text;
	struct perf_mmap mmap;

	if (!perf_mmap_parse(record, &mmap))
		return false;
	*account = (struct account){ text, mmap.pid, mmap.tid };
	text_printf(text, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, mmap.pid, mmap.tid,
		    mmap.start, mmap.size, mmap.pgoff);
	if (record->type == PERF_RECORD_MMAP) {
		text_add(text, record->misc & PERF_MISC_MMAP_DATA ? "]: r " : "]: x ");
	} else {
		add_file_identity(text, &mmap);
		text_add(text, "]: ");
		for (unsigned bit = 0; bit < 3; bit++)
			text_add_char(text, mmap.prot & BIT(bit) ? "rwx"[bit] : '-');
		text_add(text, mmap.flags & 1 ? "s " : "p ");
	}
	display_add(text, mmap.path);
	return true;
}

static bool tell_comm(const struct perf_record *record, struct account *account)
{
	struct perf_comm comm;

	if (!perf_comm_parse(record, &comm))
		return false;
	*account = (struct account){ account->text, comm.pid, comm.tid };
	text_add(account->text, comm.exec ? " exec: " : ": ");
	display_add(account->text, comm.name);
	text_printf(account->text, ":%d/%d", comm.pid, comm.tid);
	return true;
}

static bool tell_task(const struct machine *machine, const struct perf_record *record,
		      struct account *account)
{
	struct perf_task task;

	if (!perf_task_parse(record, &task))
		return false;
	*account = (struct account){ account->text, task.pid, task.tid, task.time };
	/* What the recorder made up all has one time, by which a child has its own name already. */
	if (record->type == PERF_RECORD_FORK)
		account->name =
			machine_task(machine, task.parent_pid, task.parent_tid, record->when).comm;
	text_printf(account->text, "(%d:%d):(%d:%d)", task.pid, task.tid, task.parent_pid,
		    task.parent_tid);
	return true;
}

static bool tell_switch(const struct perf_record *record, struct account *account)
{
	struct perf_switch change;

	if (!perf_switch_parse(record, &change))
		return false;
	text_printf(account->text, " %-4s%-7s", change.out ? "OUT" : "IN",
		    change.out && change.preempted ? "preempt" : "");
	if (change.cpu_wide)
		text_printf(account->text, "  %s pid/tid: %5d/%-5d", change.out ? "next" : "prev",
			    change.other_pid, change.other_tid);
	return true;
}

static bool tell_loss(const struct perf_record *record, struct account *account)
{
	struct perf_lost lost;

	if (!perf_lost_parse(record, &lost))
		return false;
	text_printf(account->text, " lost %" PRIu64, lost.count);
	return true;
}

/* False if the record is not shown, or is damaged. */
static bool tell(const struct machine *machine, const struct shown_records *shown,
		 const struct perf_record *record, struct account *account)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return shown->maps && tell_mmap(record, account);
	case PERF_RECORD_COMM:
		return shown->tasks && tell_comm(record, account);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return shown->tasks && tell_task(machine, record, account);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return shown->switches && tell_switch(record, account);
	case PERF_RECORD_LOST:
		return shown->losses && tell_loss(record, account);
	default:
		return false;
	}
}

/* The name is that of the task that the record is about; the ids are those of its sample_id. */
static void add_start(struct printer *printer, const struct perf_record *record,
		      const struct account *account, struct text *text)
{
	const struct machine *machine = session_machine(printer->style->query->session);
	struct task subject = machine_task(machine, account->pid, account->tid, record->when);
	struct task_name storage;
	struct task task = { record->id.pid, record->id.tid,
			     account->name ? account->name : task_name(&subject, &storage) };
	struct sample sample = { record->event, &task, record->id.time, .cpu = record->id.cpu };
	struct line line = { text, printer, &sample, style_of(printer->style, record->event) };

	if (!record->event->attr.sample_id_all) {
		task.pid = account->pid;
		task.tid = account->tid;
		sample.time = account->time;
		sample.cpu = 0;
	}
	printer->dialect->add_cpu_task(&line);
	printer->dialect->add_time(&line);
}

void print_record(struct printer *printer, const struct shown_records *shown,
		  const struct perf_record *record, struct text *text)
{
	struct account account = { &printer->scratch, record->id.pid, record->id.tid };

	text_clear(account.text);
	if (!record->event ||
	    !tell(session_machine(printer->style->query->session), shown, record, &account) ||
	    (record->id.cpu >= 0 && !filter_passes_cpu(printer->style->filter, record->id.cpu)))
		return;
	add_start(printer, record, &account, text);
	text_add(text, "PERF_RECORD_");
	text_add(text, perf_record_name(record->type));
	text_add_bytes(text, account.text->data, account.text->length);
	text_add_char(text, '\n');
	text->failed |= account.text->failed;
}
