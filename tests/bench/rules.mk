# make bench                                               every comparison, on its own cases
# make bench ROWS='report libipt' CASES='tight mix' RUNS=5  a choice
# make bench-index                                         what the index costs and saves
# make bench-browse                                        its first screen, and its keys
# make bench-view                                          how quickly `ptdecode view` answers
# make bench-serial                                        the serial share of each command

BENCH = tests/bench/bench.py --build $(BUILD) $(if $(ROWS),--rows $(ROWS)) \
	$(if $(CASES),--cases $(CASES)) $(if $(RUNS),--runs $(RUNS))
BENCH_CASES = $(patsubst %,$(BUILD)/cases/%/truth.json,$(shell $(BENCH) --list-cases))

.PHONY: bench bench-browse bench-index bench-serial bench-view

bench: $(PROGRAM) $(BUILD)/tests/ptgen/iptblocks
	@echo 'Generating the cases that are missing, which can take some minutes'
	+@$(call make_in_parallel,$(BENCH_CASES))
	@$(BENCH)
	+$(if $(ROWS)$(CASES),,@$(MAKE) --no-print-directory -j1 bench-browse bench-index bench-view)

BROWSED_CASES = $(addprefix $(BUILD)/cases/,$(or $(CASES),wide))

bench-browse: $(PROGRAM) $(BROWSED_CASES:=/truth.json)
	@tests/bench/browse.py $(PROGRAM) $(BROWSED_CASES)

INDEXED_CASES = $(addprefix $(BUILD)/cases/,$(or $(CASES),wide interp-x10 kernel-switches-x10))

bench-index: $(BUILD)/tests/query/costs $(INDEXED_CASES:=/truth.json)
	@for case in $(INDEXED_CASES); do $< --symfs $$case/symfs $$case/perf.data || exit; done

bench-view: $(PROGRAM) $(BUILD)/cases/long/truth.json
	@BUILD=$(BUILD) tests/bench/view.py $(BUILD)/cases/long

CLOCKED = $(BUILD)/tests/bench/ptdecode-clocked
TEST_TOOLS += $(CLOCKED)

bench-serial: $(CLOCKED) $(BUILD)/cases/interp-x10/truth.json
	@tests/bench/serial_share.py $< $(BUILD)/cases/interp-x10

$(CLOCKED): $(BUILD)/tests/bench/job_clock.o $(BUILD)/cmd/main.o $(ALLOCATOR) $(ARCHIVE)
	$(LINK) -Wl,--wrap=pool_wait -o $@ $^ $(ALL_LDLIBS)

SAMPLED = $(BUILD)/tests/bench/sampled
TEST_TOOLS += $(SAMPLED)

$(SAMPLED): tests/bench/sampled.c
	@mkdir -p $(@D)
	$(call say,CC  )$(CC) $(TRACED_FLAGS) -fno-omit-frame-pointer -o $@ $<

# These two are real recordings, of about 1,000,000 and 20,000 samples. Their truth.json only says
# how they were made.
$(BUILD)/cases/chains/truth.json: SAMPLING = -c 25000 --call-graph fp -- $(SAMPLED) 25500
$(BUILD)/cases/dwarf/truth.json: SAMPLING = -c 250000 --call-graph dwarf -- $(SAMPLED) 5000

$(BUILD)/cases/chains/truth.json $(BUILD)/cases/dwarf/truth.json: $(SAMPLED)
	@rm -rf $(@D) && mkdir -p $(@D)
	perf record -q -N -m 8M -e cpu-clock -o $(@D)/perf.data $(SAMPLING) >/dev/null
	cat /proc/kallsyms >$(@D)/kallsyms
	echo '{"recorded_with": "$(SAMPLING)"}' >$@

$(BUILD)/cases/jit-functions/truth.json: tests/bench/jit_functions.py
	@rm -rf $(@D)
	$< $(@D)
	echo '{}' >$@

# $(call large_case,SHAPE,SIZE) defines the case SHAPE, and SHAPE-x10 at ten times the size.
define LARGE_CASE
$(BUILD)/cases/$1/truth.json $(BUILD)/cases/$1-x10/truth.json: tests/scenario/large.py
	@rm -rf $$(@D)
	$$< $1 $2$$(if $$(filter %-x10,$$(@D)),0) $$(@D)
endef
large_case = $(eval $(LARGE_CASE))

$(foreach shape,mappings remaps files libraries,$(call large_case,$(shape),10000))
$(foreach shape,processes many-threads,$(call large_case,$(shape),5000))
$(foreach shape,switches kernel-switches,$(call large_case,$(shape),100000))
$(call large_case,cpus,52)
$(call large_case,segment,4)
