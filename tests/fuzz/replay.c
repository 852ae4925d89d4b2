/* Runs a fuzz target on the files named, with no fuzzer. */
#include <stdio.h>

#include "base/mapped_file.h"
#include "tests/fuzz/target.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct mapped_file input;
		struct error err;

		fprintf(stderr, "%s\n", argv[i]);
		if (!mapped_file_init(&input, argv[i], &err)) {
			fprintf(stderr, "%s\n", err.message);
			return 1;
		}
		LLVMFuzzerTestOneInput(input.bytes.data, input.bytes.size);
		mapped_file_deinit(&input);
	}
	return argc > 1 ? 0 : 2;
}
