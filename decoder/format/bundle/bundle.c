#include "decoder/format/bundle/bundle.h"

#include "base/cleanup.h"
#include "base/format/human.h"
#include "base/map.h"
#include "decoder/format/bundle/archive.h"
#include "decoder/format/bundle/plan.h"
#include "decoder/format/privacy.h"
#include "decoder/format/quality/problems.h"

/* A system-wide recording from another machine lacks hundreds. */
enum { MOST_NAMED = 10 };

DEFINE_U64_MAP(pid_set, bool);

/* The others are fonts, heaps, or a kernel that was not watched, and their lack is no news. */
static bool find_executable_images(const struct session *session, struct binary_uses *images)
{
	const struct machine *machine = session_machine(session);
	bool with_kernel = session_records_kernel(session);
	size_t count;
	const struct mapping *const *mappings = machine_mappings(machine, &count);

	for (size_t i = 0; i < count; i++)
		if (mappings[i]->executable &&
		    (with_kernel || !machine_is_kernel_address(machine, mappings[i]->start)))
			binary_uses_note_code(images, mappings[i]->image, 1);
	if (with_kernel)
		binary_uses_note_code(images, machine_kernel_image(machine), 1);
	return !images->failed;
}

static void warn_of_lack(struct writer *out, const struct inventory_item *item)
{
	AUTO(sentence_deinit) struct sentence why = { 0 };

	if (item->entry.role != ROLE_BINARY)
		sentence_printf(&why,
				"no %s for the debug information of %s; pass it with --binary",
				item->entry.origin, image_name(item->image));
	else if (image_kind(item->image) == IMAGE_ANONYMOUS && item->entry.status == IMAGE_MISSING)
		sentence_printf(&why, "no %s to name generated code; pass it with --binary",
				item->entry.name);
	else
		image_explain_names(item->image, &why);
	writer_warn_sentence(out, &why);
}

/* Of perf-PID.map or jit-PID.dump. */
static uint64_t pid_of(const struct inventory_item *item)
{
	return strtoull(strrchr(item->entry.name, '-') + 1, NULL, 10);
}

/* Returns how many files are lacking. A process with a jitdump needs no perf map. */
static uint64_t warn_of_lacks(struct writer *out, const struct inventory *inventory,
			      const struct binary_uses *executable)
{
	AUTO(pid_set_deinit) struct pid_set with_jitdump = { 0 };
	uint64_t count = 0;

	vector_for_each(item, &inventory->items)
		if (image_kind(item->image) == IMAGE_JITDUMP)
			pid_set_insert(&with_jitdump, pid_of(item));
	vector_for_each(item, &inventory->items) {
		if (!image_status_is_lack(item->entry.status) ||
		    !binary_uses_find(executable, item->image) ||
		    (image_kind(item->image) == IMAGE_ANONYMOUS &&
		     pid_set_find(&with_jitdump, pid_of(item))))
			continue;
		if (++count <= MOST_NAMED)
			warn_of_lack(out, item);
	}
	if (count > MOST_NAMED)
		writer_warn(out, "%s more not found; the bundle's MANIFEST lists all",
			    human_count(count - MOST_NAMED).text);
	out->is_incomplete |= count > 0;
	return count;
}

/* Better heard now, while the recording can still be made or copied again. */
static void warn_of_faults(struct writer *out, const struct session *session,
			   const struct binary_uses *executable)
{
	const struct perf_damage *damage = &session_records(session)->damage;
	AUTO(problems_deinit) struct problems problems = { 0 };

	if (damage->kind != PERF_INTACT) {
		writer_warn(out, "%s: %s", session_name(session), damage->message);
		out->is_incomplete = true;
	}
	map_for_each(entry, &executable->by_image)
		if (image_origin(entry->value.image)->file)
			problems_add_mismatch(
				&problems,
				&(struct binary_use){
					entry->value.image,
					.mismatch = image_origin(entry->value.image)->mismatch });
	problems_warn(&problems, out);
}

static bool holds_role(const struct bundle_plan *plan, enum file_role role)
{
	vector_for_each(item, &plan->inventory.items)
		if (item->entry.role == role && !image_status_is_lack(item->entry.status))
			return true;
	return false;
}

static bool protect(struct writer *out, const struct session *session,
		    const struct bundle_plan *plan)
{
	/* Anyone can open /proc/kallsyms, but not see the addresses in it. */
	if (holds_role(plan, ROLE_KALLSYMS) || holds_role(plan, ROLE_KCORE))
		return writer_limit_readers(out, NULL);
	vector_for_each(item, &plan->inventory.items)
		if (!image_status_is_lack(item->entry.status) &&
		    !writer_limit_readers(out, item->entry.origin))
			return false;
	return privacy_protect(out, session_file(session), session_options(session)->path);
}

static void warn_of_secrets(struct writer *out, const struct perf_file *file,
			    const struct bundle_plan *plan)
{
	uint64_t types = privacy_sample_types(file);
	const struct {
		bool is_held;
		const char *what;
	} secrets[] = {
		{ types & PERF_SAMPLE_STACK_USER,
		  "copies of stacks, which can include arguments, environment variables and keys" },
		{ types & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR), "values of registers" },
		{ types & PERF_SAMPLE_RAW, "the raw data of events" },
		{ holds_role(plan, ROLE_KCORE), "a copy of the kernel's code" },
		{ holds_role(plan, ROLE_KALLSYMS), "the kernel's addresses" },
	};
	AUTO(text_deinit) struct text list = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(secrets); i++)
		if (secrets[i].is_held)
			text_printf(&list, "%s%s", list.length ? "; " : "", secrets[i].what);
	if (list.length)
		writer_warn(out, "share the bundle with care: it holds %s", text_string(&list));
}

bool bundle_write(const struct query *query, struct writer *out, struct bundle_summary *summary,
		  struct error *err)
{
	AUTO(binary_uses_deinit) struct binary_uses executable = { 0 };
	AUTO(bundle_plan_deinit) struct bundle_plan plan = { 0 };
	const struct perf_file *file = session_file(query->session);

	if (!find_executable_images(query->session, &executable))
		return error_no_memory(err);
	if (!bundle_plan_make(&plan, query->session, err))
		return false;
	if (!protect(out, query->session, &plan))
		return error_errno(err, "others could read the bundle, and the mode of its file "
					"cannot be changed (name a new file with -o)");
	if (!tar_zst_write(plan.members.items, plan.members.count,
			   pool_workers(session_pool(query->session)), &query->progress, out,
			   &summary->size, err))
		return false;
	warn_of_secrets(out, file, &plan);
	warn_of_faults(out, query->session, &executable);
	summary->lacking = warn_of_lacks(out, &plan.inventory, &executable);
	summary->files = plan.file_count;
	summary->has_command_line = file->features.command_line.count;
	return true;
}
