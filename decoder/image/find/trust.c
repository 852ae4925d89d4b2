#include "decoder/image/find/trust.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "base/cleanup.h"
#include "base/file_time.h"
#include "decoder/image/elf/symbols.h"
#include "decoder/image/find/search_path.h"

enum { PAGE = 4096 };

static struct trust contradicted(enum mismatch mismatch)
{
	return (struct trust){ IMAGE_DIFFERENT, mismatch };
}

static struct trust doubted(enum mismatch mismatch)
{
	return (struct trust){ IMAGE_UNVERIFIABLE, mismatch };
}

/* Inodes and times */

struct inode {
	struct file_identity identity;
	uint64_t born, changed, status_changed; /* `born` is 0 where it is not kept */
	unsigned links;
};

static bool read_inode(const char *path, struct inode *inode)
{
	struct error ignored;
	AUTO_CLOSE int fd = open_regular_file(path, &ignored);
	struct statx status;
	unsigned long generation = 0;

	if (fd < 0 || statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
		return false;
	*inode = (struct inode){
		{ makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino,
		  ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 ? (uint32_t)generation : 0 },
		.born = status.stx_mask & STATX_BTIME ? file_time(status.stx_btime) : 0,
		/* An mtime can be set to the future, but no write is later than the ctime. */
		.changed = MIN(file_time(status.stx_mtime), file_time(status.stx_ctime)),
		.status_changed = file_time(status.stx_ctime),
		.links = status.stx_nlink,
	};
	return true;
}

void candidate_examine(struct candidate *candidate, const char *real_path)
{
	struct inode inode;

	if (!read_inode(real_path, &inode))
		return;
	candidate->identity = inode.identity;
	candidate->changed = inode.changed;
	candidate->is_unlinked = !inode.links;
}

static bool is_after(uint64_t when, struct wall_time time)
{
	return time.latest && when > time.latest;
}

static bool is_during_recording(uint64_t when, const struct file_loads *loads)
{
	uint64_t start = loads->recording_start.earliest;

	return start && when >= start && !is_after(when, loads->recording_end);
}

/* A linker writes a new file at once; a file that is written over was born a run earlier. */
static bool may_be_rewritten(const struct inode *now, const struct file_loads *loads)
{
	return loads->until_second && loads->first.earliest &&
	       now->changed > loads->first.earliest && now->born &&
	       now->changed >= now->born + loads->until_second / 2;
}

/* `cp -p` onto a file leaves a new ctime, and an mtime from before the inode was born. */
static bool may_be_restored(const struct inode *now, const struct file_loads *loads)
{
	return now->changed < now->born && now->links == 1 &&
	       is_after(now->status_changed, loads->recording_end);
}

static struct trust weigh_other_inode(const struct inode *now, const struct file_loads *loads)
{
	if (is_after(now->changed, loads->recording_end))
		return contradicted(MISMATCH_NEWER);
	/* It came later with its old time, as from an archive: a copy of that file, or of another.
	 */
	return is_after(now->born, loads->first) && !is_after(now->changed, loads->first)
		       ? doubted(MISMATCH_INODE)
		       : contradicted(MISMATCH_INODE);
}

void trust_weigh_present_file(const char *path, const struct file_loads *loads,
			      struct evidence *evidence)
{
	const struct file_identity *then = &loads->identity;
	struct inode now;

	if (!read_inode(path, &now))
		return;

	/* On btrfs and overlayfs, stat() gives another device than the kernel records. */
	bool is_comparable = then->inode && (then->inode == now.identity.inode ||
					     then->device == now.identity.device);
	bool is_same = then->inode == now.identity.inode &&
		       (!then->generation || !now.identity.generation ||
			then->generation == now.identity.generation);
	bool is_newer = is_after(now.changed, loads->first);

	evidence->present = now.identity;
	if (is_comparable && !is_same) {
		evidence->of_present = weigh_other_inode(&now, loads);
		evidence->was_replaced |= is_during_recording(now.status_changed, loads);
	} else if (is_comparable && is_during_recording(now.changed, loads) &&
		   may_be_rewritten(&now, loads)) {
		evidence->was_rewritten = true;
	} else if (is_newer) {
		evidence->of_present = contradicted(MISMATCH_NEWER);
		evidence->was_replaced |= is_comparable && is_during_recording(now.changed, loads);
	} else if (is_comparable) {
		evidence->of_present = may_be_restored(&now, loads)
					       ? doubted(MISMATCH_NEWER)
					       : (struct trust){ IMAGE_VERIFIED };
	} else if (loads->has_own_id) {
		/* Such a map has no inode, so only the ctime tells that the file has stayed. */
		evidence->of_present = is_after(now.status_changed, loads->recording_end)
					       ? doubted(MISMATCH_NEWER)
					       : (struct trust){ IMAGE_VERIFIED };
	}
}

static bool is_file(const struct candidate *candidate, struct file_identity identity)
{
	return identity.inode && candidate->identity.inode == identity.inode &&
	       candidate->identity.device == identity.device;
}

bool trust_is_very_file(const struct evidence *evidence, const struct candidate *candidate)
{
	if (is_file(candidate, evidence->present))
		return evidence->of_present.status == IMAGE_VERIFIED;
	/* The number alone may have been given to another file since. */
	return is_file(candidate, evidence->mapped) &&
	       (evidence->mapped.generation
			? evidence->mapped.generation == candidate->identity.generation
			: candidate->is_unlinked);
}

/* ELF files */

static struct extent pages_of(const struct elf_segment *segment)
{
	uint64_t end = add_saturating(segment->offset + segment->file_size, PAGE - 1);

	return (struct extent){ segment->offset / PAGE * PAGE, end / PAGE * PAGE };
}

static bool is_code_offset(const struct elf_file *file, uint64_t offset)
{
	vector_for_each(segment, &file->segments)
		if (segment->is_executable && pages_of(segment).start <= offset &&
		    offset < pages_of(segment).end)
			return true;
	return false;
}

/* A mapping can be split, but some piece of it has each edge of its segment. */
static bool has_edges(const struct elf_file *file, struct extent pages, struct extents code)
{
	/* The kernel joins the mappings of neighbouring segments. */
	bool starts = is_code_offset(file, pages.start - 1), ends = is_code_offset(file, pages.end);

	for (const struct extent *each = code.items; each < code.items + code.count; each++) {
		/* A loader maps the whole file first, with the first segment's protection. */
		if (!each->start && each->end >= pages.end)
			return true;
		starts |= each->start == pages.start;
		ends |= (each->end + PAGE - 1) / PAGE == pages.end / PAGE;
	}
	return starts && ends;
}

/* With `by_start_alone`, only code that would lie elsewhere in the file counts against it. */
static struct trust weigh_mappings(const struct elf_file *file, struct extents code,
				   bool by_start_alone)
{
	bool fits = true, is_whole = false, lies_outside = false;

	/* The size of a page is not recorded. */
	if (!code.count ||
	    (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_386))
		return doubted(MISMATCH_NONE);
	for (const struct extent *each = code.items; each < code.items + code.count; each++) {
		is_whole |= each->is_whole;
		lies_outside |= code.items[0].start && !is_code_offset(file, each->start);
	}
	vector_for_each(segment, &file->segments)
		if (segment->is_executable && segment->file_size)
			fits &= has_edges(file, pages_of(segment), code);
	if (fits || (by_start_alone && !lies_outside))
		return doubted(MISMATCH_NONE);
	return is_whole || lies_outside ? contradicted(MISMATCH_MAPPING)
					: doubted(MISMATCH_MAPPING);
}

static bool is_listed(const struct evidence *evidence, const struct elf_file *file)
{
	for (struct cursor c = cursor_over(evidence->listed_ids, false); cursor_left(&c);)
		if (hex_id_matches(file->id.digits,
				   hex_id_of(cursor_bytes(&c, RECORDED_ID_SIZE)).digits))
			return true;
	return false;
}

/* BOLT gives all its outputs for one input the same build-id. */
static bool may_share_id(const struct elf_file *file)
{
	return elf_section_named(file, ".note.bolt_info").handle;
}

static bool has_recorded_name(const struct image_spec *spec, const char *path)
{
	const char *name = path_base_name(spec->path), *own = path_base_name(path);

	return path_undeleted_length(own) == path_undeleted_length(name) &&
	       strncmp(own, name, path_undeleted_length(name)) == 0;
}

static struct trust trust_binary(const struct image_spec *spec, bool has_id,
				 const struct candidate *candidate, const struct elf_file *file)
{
	const struct evidence *evidence = &spec->evidence;
	bool is_proof = has_id && !may_share_id(file);
	struct trust found = { has_id ? IMAGE_VERIFIED : IMAGE_UNVERIFIABLE };

	if (trust_is_very_file(evidence, candidate))
		return found;
	if (evidence->listed_ids.size && is_listed(evidence, file) == evidence->was_replaced)
		return contradicted(evidence->was_replaced ? MISMATCH_REPLACED : MISMATCH_NONE);

	struct trust by_size = weigh_mappings(file, evidence->code, is_proof);

	if (!is_proof && is_file(candidate, evidence->present) && evidence->of_present.mismatch &&
	    (evidence->of_present.status == IMAGE_DIFFERENT || !by_size.mismatch))
		return evidence->of_present;
	if (by_size.mismatch)
		return by_size;
	if (evidence->was_rewritten ||
	    (evidence->was_replaced && candidate->is_at_path && !evidence->listed_ids.size))
		return doubted(MISMATCH_REPLACED);
	if (evidence->is_one_of_several ||
	    (has_id && !is_proof && !has_recorded_name(spec, candidate->path)))
		return doubted(MISMATCH_SEVERAL);
	return found;
}

static struct trust trust_vmlinux(const struct image_spec *spec, const struct elf_file *file)
{
	const char *reference = strchr(spec->path, ']');
	struct kernel_landmarks marks = { 0 };

	if (reference && elf_find_symbol(file, reference + 1, &marks.reference)) {
		elf_find_symbol(file, "_etext", &marks.text_end);
		elf_find_symbol(file, "_edata", &marks.data_end);
	}

	struct trust trust = trust_kernel(spec, marks, IMAGE_UNVERIFIABLE);

	/* Unlike a kallsyms, it is never of the same boot. */
	return trust.status == IMAGE_DIFFERENT ? trust : doubted(MISMATCH_NONE);
}

struct trust trust_elf(const struct image_spec *spec, const char *build_id,
		       const struct candidate *candidate, const struct elf_file *file)
{
	if (*build_id && !hex_id_matches(file->id.digits, build_id))
		return contradicted(MISMATCH_NONE);
	if (spec->kind == IMAGE_ELF)
		return trust_binary(spec, *build_id, candidate, file);
	if (*build_id)
		return (struct trust){ IMAGE_VERIFIED };
	return spec->kind == IMAGE_KERNEL ? trust_vmlinux(spec, file) : doubted(MISMATCH_NONE);
}

bool trust_has_same_code(const struct elf_file *a, const struct elf_file *b)
{
	struct elf_section a_text = elf_section_named(a, ".text"),
			   b_text = elf_section_named(b, ".text");
	struct cursor left = elf_section_cursor(a, &a_text), right = elf_section_cursor(b, &b_text);

	return left.left == right.left && (!left.left || memcmp(left.at, right.at, left.left) == 0);
}

bool trust_debug_file(const struct elf_file *file, const struct elf_file *debug)
{
	struct elf_section own = elf_section_named(file, ".text");
	struct elf_section other = elf_section_named(debug, ".text");

	if (!own.handle || !other.handle)
		return true;
	return own.header.sh_addr == other.header.sh_addr &&
	       own.header.sh_size == other.header.sh_size &&
	       (other.header.sh_type == SHT_NOBITS || !may_share_id(file) ||
		trust_has_same_code(file, debug));
}

/* The kernel */

/* perf ends the kernel's map at _etext, or since 6.6 at _edata; before 5.3 it ran on. */
uint64_t trust_kernel_end(const struct image_spec *spec)
{
	const uint64_t x86_modules = UINT64_C(0xffffffffc0000000), largest_kernel = BIT(28);
	uint64_t end = add_saturating(spec->pgoff, spec->size);

	return spec->size && spec->size < largest_kernel && end < x86_modules - 1 ? end : 0;
}

static bool ends_at(uint64_t symbol, uint64_t end)
{
	return end == symbol || end == (symbol + PAGE - 1) / PAGE * PAGE;
}

struct trust trust_kernel(const struct image_spec *spec, struct kernel_landmarks marks,
			  enum image_status status)
{
	uint64_t slide = spec->pgoff - marks.reference, end = trust_kernel_end(spec);

	if (!spec->pgoff || !marks.reference)
		return (struct trust){ status };
	/* A kernel moves by whole pages. */
	if (slide % PAGE)
		return contradicted(MISMATCH_KERNEL);
	if (end && marks.text_end)
		return ends_at(marks.text_end + slide, end) || ends_at(marks.data_end + slide, end)
			       ? (struct trust){ status }
			       : contradicted(MISMATCH_KERNEL);
	return slide && status != IMAGE_VERIFIED ? doubted(MISMATCH_BOOT)
						 : (struct trust){ status };
}

/* Generated code */

void generated_code_add(struct generated_code *code, const struct evidence *process,
			uint64_t address, uint64_t time)
{
	const struct extent *extents = process->code.items;
	size_t i = PARTITION_POINT(k, process->code.count, extents[k].end <= address);
	bool is_mapped = i < process->code.count && extents[i].start <= address;

	code->count++;
	code->mapped += is_mapped;
	code->generated += is_mapped && extents[i].is_generated;
	code->in_time += process->first_time <= time && time <= process->last_time;
}

bool trust_has_generated_code(const struct evidence *process)
{
	for (size_t i = 0; i < process->code.count; i++)
		if (process->code.items[i].is_generated)
			return true;
	return false;
}

static bool lies_elsewhere(const struct evidence *process, struct generated_code code)
{
	return code.count && !code.generated && trust_has_generated_code(process);
}

/* Large regions of two processes can overlap by chance. */
static bool lies_mostly_elsewhere(const struct evidence *process, struct generated_code code)
{
	return process->is_seen_starting && process->is_seen_to_end && process->code.count &&
	       code.mapped < code.count / 2;
}

bool trust_is_stale_map(const struct evidence *process, const struct candidate *map)
{
	return map->changed && file_time_at_most(map->changed) < process->born.earliest;
}

struct trust trust_perf_map(const struct evidence *process, const struct candidate *map,
			    struct generated_code code, bool has_its_pid)
{
	if (trust_is_stale_map(process, map))
		return contradicted(MISMATCH_OLDER);
	if (lies_elsewhere(process, code) ||
	    (!has_its_pid && (!code.generated || code.mapped < code.count - code.count / 10)))
		return contradicted(MISMATCH_ELSEWHERE);
	/* Nobody has offered such a map, so only its time ties it to the process. */
	if (!has_its_pid && map->is_in_own_tmp && is_after(map->changed, process->died))
		return contradicted(MISMATCH_NEWER);
	if (!has_its_pid && map->is_in_own_tmp && !(process->born.earliest && process->died.latest))
		return doubted(MISMATCH_SEVERAL);
	if (lies_mostly_elsewhere(process, code))
		return doubted(MISMATCH_ELSEWHERE);
	if (process->shares_addresses && (process->is_one_of_several || !has_its_pid))
		return doubted(MISMATCH_SEVERAL);
	if (is_file(map, process->present) && is_after(map->changed, process->died))
		return doubted(MISMATCH_NEWER);
	return doubted(MISMATCH_NONE);
}

bool trust_jitdump_times(const struct evidence *process, struct generated_code code,
			 bool times_are_tsc)
{
	if (times_are_tsc)
		return !process->lacks_tsc;
	return !process->lacks_chosen_clock && (!process->last_time || code.in_time);
}

struct trust trust_jitdump(const struct evidence *process, struct generated_code code,
			   bool times_are_tsc)
{
	/* Code may also be generated into a file's mapping. */
	if (process->is_seen_starting && lies_elsewhere(process, code) &&
	    code.mapped <= code.count / 2)
		return contradicted(MISMATCH_ELSEWHERE);
	if (lies_mostly_elsewhere(process, code))
		return doubted(MISMATCH_ELSEWHERE);
	/* It is of another run, or its compiler read another clock. */
	if (!times_are_tsc && process->last_time && code.count && !code.in_time)
		return doubted(MISMATCH_CLOCK);
	return doubted(MISMATCH_NONE);
}
