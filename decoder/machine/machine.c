#include "decoder/machine/machine.h"

#include "base/cleanup.h"
#include "decoder/image/symbols/function.h"
#include "decoder/machine/bpf_code.h"
#include "decoder/machine/jit_loads.h"
#include "decoder/machine/kernel.h"
#include "decoder/machine/switch_log.h"

struct machine {
	const struct perf_file *file;
	struct image_store *images;
	bool kernel_is_assumed;

	struct journal journal;
	struct spaces spaces;
	struct task_table tasks;
	struct kernel kernel;
	struct switches switches;
};

struct machine *machine_create(const struct perf_file *file, struct image_store *images,
			       struct error *err)
{
	struct machine *machine = calloc(1, sizeof(*machine));
	const char *idle_comm = machine ? journal_intern(&machine->journal, "swapper") : NULL;

	if (!idle_comm ||
	    !task_table_init(&machine->tasks, &machine->spaces, idle_comm, file && file->timed) ||
	    !switches_init(&machine->switches, file)) {
		machine_destroy(machine);
		(void)error_no_memory(err);
		return NULL;
	}
	machine->file = file;
	machine->images = images;
	return machine;
}

void machine_destroy(struct machine *machine)
{
	if (!machine)
		return;
	switches_deinit(&machine->switches);
	kernel_deinit(&machine->kernel);
	task_table_deinit(&machine->tasks);
	spaces_deinit(&machine->spaces);
	journal_deinit(&machine->journal);
	free(machine);
}

bool machine_apply(struct machine *machine, const struct perf_record *record, struct error *err)
{
	if (!journal_add_record(&machine->journal, record) ||
	    !switches_add(&machine->switches, record))
		return journal_explain(&machine->journal, err);
	return true;
}

bool machine_add_mapping(struct machine *machine, const struct mapping_spec *spec,
			 struct error *err)
{
	struct change change = {
		.time = spec->time,
		.kind = spec->in_kernel ? CHANGE_KERNEL_MAP : CHANGE_MAP,
		.executable = true,
		.task = { spec->pid, spec->pid },
		.name = image_name(spec->image),
		.map = { spec->start, spec->size, spec->pgoff, spec->image },
	};

	return journal_add(&machine->journal, change) || journal_explain(&machine->journal, err);
}

void machine_assume_kernel(struct machine *machine)
{
	machine->kernel_is_assumed = true;
}

static bool apply_user_map(struct machine *machine, const struct change *change)
{
	struct address_space *space =
		task_table_space(&machine->tasks, change->task.pid, change->time);

	if (space && change->timed_out)
		address_space_note_timeout(space);
	return space && address_space_map(space, mapping_of_change(change));
}

static bool apply_own_generated(struct machine *machine, const struct change *change)
{
	struct address_space *space =
		task_table_space(&machine->tasks, change->task.pid, change->time);

	return space && address_space_remap_generated(space, change->map.image, change->time);
}

static bool apply_comm(struct machine *machine, const struct change *change)
{
	/* Without times, the new program's maps can come before the exec, from another CPU. */
	bool keep_mappings = !machine->file || !machine->file->timed;

	if (change->exec &&
	    !task_table_exec(&machine->tasks, change->task.pid, keep_mappings, change->time))
		return false;
	return task_table_rename(&machine->tasks, change->task, change->name, change->time);
}

static bool apply_change(struct machine *machine, const struct binaries *binaries,
			 const struct change *change)
{
	switch (change->kind) {
	case CHANGE_MEET:
		return task_table_meet(&machine->tasks, change->task, change->time);
	case CHANGE_FORK:
		return task_table_fork(&machine->tasks, change->task, change->parent,
				       change->made_up, change->time);
	case CHANGE_COMM:
		return apply_comm(machine, change);
	case CHANGE_EXIT:
		return task_table_exit(&machine->tasks, change->task, change->time);
	case CHANGE_MAP:
		return apply_user_map(machine, change);
	case CHANGE_OWN_GENERATED:
		return apply_own_generated(machine, change);
	default:
		return kernel_apply(&machine->kernel, binaries, change);
	}
}

static bool replay_journal(struct machine *machine)
{
	AUTO(binaries_deinit) struct binaries binaries = { 0 };
	const struct perf_file *file = machine->file;
	struct journal *journal = &machine->journal;

	journal_sort(journal);
	if (!binaries_init(&binaries, machine->images, file, journal) ||
	    (file && !journal_add_jit_loads(journal, file)))
		return false;
	journal_sort(journal);
	if ((file && !journal_attach_bpf_code(journal, machine->images, &file->features)) ||
	    !kernel_init(&machine->kernel, &machine->spaces, &binaries, journal, file,
			 machine->kernel_is_assumed))
		return false;
	vector_for_each(change, &journal->changes)
		if (!apply_change(machine, &binaries, change))
			return false;
	return true;
}

bool machine_seal(struct machine *machine, struct error *err)
{
	if (!replay_journal(machine))
		return journal_explain(&machine->journal, err);
	journal_forget_changes(&machine->journal);
	kernel_seal(&machine->kernel);
	switches_seal(&machine->switches);
	machine->journal.doubts.malformed_records += machine->switches.malformed_records;
	machine->journal.doubts.stray_pokes = machine->kernel.stray_pokes;
	machine->journal.doubts.presumed_thunks = machine->kernel.presumed_thunks;
	return true;
}

const struct task *machine_find_task(const struct machine *machine, int32_t pid, int32_t tid,
				     uint64_t time)
{
	return task_table_find(&machine->tasks, (struct task_id){ pid, tid }, time);
}

struct task machine_task(const struct machine *machine, int32_t pid, int32_t tid, uint64_t time)
{
	return task_table_describe(&machine->tasks, (struct task_id){ pid, tid }, time);
}

const struct address_space *machine_kernel_space(const struct machine *machine)
{
	return machine->kernel.space;
}

bool machine_is_kernel_address(const struct machine *machine, uint64_t address)
{
	return address >= machine->kernel.lowest_address;
}

struct image *machine_kernel_image(const struct machine *machine)
{
	return machine->kernel.image;
}

uint64_t machine_kernel_function(const struct machine *machine, const char *name)
{
	struct image *image = machine->kernel.image;
	const struct function *function = image ? image_find_function(image, name) : NULL;

	return function ? function->entry : 0;
}

const struct mapping *machine_find_mapping(const struct machine *machine,
					   const struct address_space *space, uint64_t address,
					   uint64_t time)
{
	const struct mapping *found = NULL;

	if (machine_is_kernel_address(machine, address))
		found = address_space_find(machine->kernel.space, address, time);
	return found ? found : address_space_find(space, address, time);
}

const struct mapping *machine_find_sampled_mapping(const struct machine *machine,
						   const struct address_space *space,
						   uint64_t address, uint64_t time)
{
	const struct mapping *found = machine_find_mapping(machine, space, address, time);
	const struct address_space *before = found ? NULL : address_space_before_exec(space);

	return before ? address_space_find(before, address, time) : found;
}

const struct switches *machine_switches(const struct machine *machine)
{
	return &machine->switches;
}

const struct mapping *const *machine_mappings(const struct machine *machine, size_t *count)
{
	*count = machine->spaces.mappings.count;
	return machine->spaces.mappings.items;
}

const struct machine_doubts *machine_doubts(const struct machine *machine)
{
	return &machine->journal.doubts;
}
