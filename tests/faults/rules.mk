# make check-allocations    fails every allocation of every command; `make check` takes a choice
# make check-threads        runs what uses threads under ThreadSanitizer; QUICK=1 takes a part
# make check-4gib           decodes a recording above 4 GiB

NO_MEMORY = $(BUILD)/tests/faults/no_memory.so
TEST_TOOLS += $(NO_MEMORY)

$(NO_MEMORY): tests/faults/no_memory.c
	@mkdir -p $(@D)
	$(call say,CC  )$(CC) $(ALL_CPPFLAGS) $(WARNINGS) -Wno-conversion -O1 -shared -fPIC -o $@ $<

.PHONY: check-allocations check-threads check-4gib

check-allocations: $(PROGRAM) $(NO_MEMORY)
	EVERY_ALLOCATION=1 $(RUN_BATS) tests/cli/no-memory.bats

# The file is too large to keep, and this takes some minutes.
check-4gib: $(PROGRAM)
	$(RUN_BATS) tests/faults/4gib.bats

THREADS = $(BUILD)/variant/threads
THREADED_TESTS = $(if $(QUICK),,$(patsubst %.c,$(THREADS)/%, \
	$(shell grep -rlE 'pool_create|pthread_create' --include='*_test.c' tests/unit)))

check-threads: cases
	$(MAKE) BUILD=$(THREADS) CFLAGS='-O1 -g -fsanitize=thread' all $(THREADED_TESTS)
	for test in $(THREADED_TESTS); do setarch -R $$test || exit; done
	CHECKED=$(abspath $(THREADS))/ptdecode $(RUN_BATS) $(if $(QUICK),--filter-tags quick) \
		tests/faults/threads.bats
