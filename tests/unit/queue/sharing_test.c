/* Blocks belong to code, not to processes. */
#include <stdio.h>

#include "decoder/image/store.h"
#include "decoder/queue/task_view.h"
#include "tests/unit/support/test.h"

enum { PROCESSES = 1000 };

struct process_view {
	struct code_view code;
	struct task_view task;
};

static enum code_result find_code(struct code_view *view, uint64_t address,
				  struct code_place *place)
{
	return task_view_find(&CONTAINER_OF(view, struct process_view, code)->task, address, place);
}

static uint64_t load_address(int32_t pid)
{
	return 0x555500000000 + (uint64_t)pid * 0x13000;
}

static struct machine *start_processes(struct image_store *images, struct bytes code)
{
	struct image_spec spec = {
		.kind = IMAGE_BYTES, .path = "app", .size = code.size, .code = code
	};
	struct image *image = image_store_get(images, &spec);
	struct error err;
	struct machine *machine = machine_create(NULL, images, &err);

	for (int32_t pid = 1; pid <= PROCESSES; pid++) {
		struct mapping_spec mapping = {
			.pid = pid, .start = load_address(pid), .size = code.size, .image = image
		};

		assert_true(machine_add_mapping(machine, &mapping, &err));
	}
	assert_true(machine_seal(machine, &err));
	return machine;
}

static void a_thousand_processes_need_the_blocks_of_one(void **state)
{
	/* top: dec %ecx; jnz top; call next; next: pop %rax; syscall */
	static const uint8_t code[] = {
		0xff, 0xc9, 0x75, 0xfc, 0xe8, 0, 0, 0, 0, 0x58, 0x0f, 0x05
	};
	struct error err;
	struct image_store *images =
		image_store_create(&(struct image_search){ .buildid_dir = "" }, &err);
	struct machine *machine = start_processes(images, (struct bytes){ code, sizeof(code) });
	struct trace *trace =
		trace_create_bare((struct bytes){ 0 }, &(struct x86_cpu){ 0 }, machine, &err);
	struct process_view view = { { find_code }, { trace } };
	struct block_cache block_cache = { &trace->graph, calloc(1, sizeof(*block_cache.cache)) };
	struct path path = { 0 };
	struct flow flow;
	uint64_t until;

	flow_init(&flow, &block_cache, &path);
	for (int32_t pid = 1; pid <= PROCESSES; pid++) {
		const struct address_space *space = machine_task(machine, pid, pid, 1).space;

		block_cache_set_view(&block_cache, &view.code,
				     task_view_move(&view.task, space, 1, &until), X86_MODE_64);
		flow_move(&flow, load_address(pid));
		flow.tnt = tnt_make(0x6, 3);
		assert_int_equal(flow_spend_bits(&flow), FLOW_OK);
		assert_int_equal(flow_to_branch(&flow), FLOW_OK);
		assert_int_equal(flow_ip(&flow), load_address(pid) + 9);
		/* Three blocks, and the id that stands for none. */
		assert_int_equal(block_graph_size(&trace->graph), 4);
	}
	assert_int_equal(flow.instructions, 7 * PROCESSES);
	path_deinit(&path);
	free(block_cache.cache);
	trace_destroy(trace);
	machine_destroy(machine);
	image_store_destroy(images);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thousand_processes_need_the_blocks_of_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
