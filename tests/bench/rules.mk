# make bench                                               every comparison, on its own cases
# make bench ROWS='report libipt' CASES='tight mix' RUNS=5  a choice

BENCH = tests/bench/bench.py --build $(BUILD) $(if $(ROWS),--rows $(ROWS)) \
	$(if $(CASES),--cases $(CASES)) $(if $(RUNS),--runs $(RUNS))
BENCH_CASES = $(patsubst %,$(BUILD)/cases/%/truth.json,$(shell $(BENCH) --list-cases))

.PHONY: bench

bench: $(PROGRAM) $(BUILD)/tests/ptgen/iptblocks
	@echo 'Generating the cases that are missing, which can take some minutes'
	+@$(call make_in_parallel,$(BENCH_CASES))
	@$(BENCH)
