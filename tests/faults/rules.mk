# make check-allocations    fails each allocation of the library and of the commands, in turn
# make check-threads        runs what uses threads under ThreadSanitizer; QUICK=1 takes a part
# make check-4gib           decodes a recording above 4 GiB

NO_MEMORY = $(BUILD)/tests/faults/no_memory.so
TEST_TOOLS += $(NO_MEMORY)

$(NO_MEMORY): tests/faults/no_memory.c
	@mkdir -p $(@D)
	$(call say,CC  )$(CC) $(ALL_CPPFLAGS) $(WARNINGS) -Wno-conversion -O1 -shared -fPIC -o $@ $<

# Not among TEST_TOOLS: it replaces malloc(), as a sanitizer does.
STARVE_LIBRARY = $(BUILD)/tests/faults/starve_library
FRUGAL = vector_grown $(addprefix arena_,alloc copy strdup strndup printf)

$(STARVE_LIBRARY): %: %.o $(patsubst %,$(BUILD)/tests/faults/%.o,failing frugal questions) $(ARCHIVE)
	$(LINK) $(FRUGAL:%=-Wl,--wrap=%) -o $@ $^ $(ALL_LDLIBS)

.PHONY: check-some-allocations check-allocations check-threads check-4gib

check-slow: check-some-allocations

check-some-allocations: test-tools $(STARVE_LIBRARY)
	$(RUN_BATS) --filter-tags quick tests/faults/library.bats

check-allocations: test-tools $(STARVE_LIBRARY)
	EVERY_ALLOCATION=1 $(RUN_BATS_FILES) tests/faults/library.bats tests/cli/no-memory.bats

# The file is too large to keep, and this takes some minutes.
check-4gib: $(PROGRAM)
	$(RUN_BATS) tests/faults/4gib.bats

THREADS = $(BUILD)/variant/threads
THREADED_TESTS = $(if $(QUICK),,$(patsubst %.c,$(THREADS)/%, \
	$(shell grep -rlE 'pool_create|pthread_create' --include='*_test.c' tests/unit)))

check-threads: cases
	$(MAKE) BUILD=$(THREADS) CFLAGS='-O1 -g1 -fsanitize=thread' all $(THREADED_TESTS)
	for test in $(THREADED_TESTS); do setarch -R $$test || exit; done
	CHECKED=$(abspath $(THREADS))/ptdecode $(RUN_BATS) $(if $(QUICK),--filter-tags quick) \
		tests/faults/threads.bats
