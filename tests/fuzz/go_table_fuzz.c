/* Any bytes as a Go program. Its functions lie in the file, and its rows are in order. */
#include "base/cleanup.h"
#include "decoder/image/symbols/go_table.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(elf_file_deinit) struct elf_file file = { 0 };
	AUTO(go_table_deinit) struct go_table table = { 0 };
	struct source_rows rows = { 0 };
	struct symbols symbols = { 0 };
	struct error err;
	uint64_t done = 0;

	elf_version(EV_CURRENT);
	if (!size || !elf_file_init_memory(&file, memcpy(malloc(size), data, size), size, &err))
		return 0;
	require(go_read_symbols(&file, &symbols));
	vector_for_each(symbol, &symbols)
		require(symbol->start < symbol->end && symbol->end <= size && strlen(symbol->name));
	require(go_table_init(&table, &file) && go_table_add_rows(&table, &rows));
	vector_for_each(row, &rows) {
		require(row->start >= done && row->start < row->end && strlen(row->file));
		done = row->end;
	}
	vector_deinit(&rows);
	vector_deinit(&symbols);
	return 0;
}
