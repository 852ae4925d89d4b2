# make fuzz                                 each target for a minute, under ASan and UBSan
# make fuzz TARGETS=trace SECONDS_EACH=1200
#
# An input that finds a fault is left in $(FUZZ). Once the fault is fixed, it goes into
# tests/fuzz/found/TARGET, which `make check-sanitized` replays together with the seeds.

FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ = $(BUILD)/variant/fuzz
SEEDS = $(abspath $(BUILD)/tests/fuzz/seeds)
TARGETS = $(FUZZ_TARGETS)
SECONDS_EACH = 60
HARNESS = $(BUILD)/tests/fuzz/harness.o $(ARCHIVE)

.PHONY: fuzz fuzzers check-found

$(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%_fuzzer): %_fuzzer: %_fuzz.o $(BUILD)/tests/fuzz/mutator.o $(HARNESS)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(ALL_LDLIBS)

$(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%_replay): %_replay: %_fuzz.o $(BUILD)/tests/fuzz/replay.o $(HARNESS)
	$(LINK) -o $@ $^ $(ALL_LDLIBS)

# Without macros its debug sections are too small for objcopy to compress.
$(BUILD)/tests/fuzz/library.so: tests/fuzz/library.cc
	@mkdir -p $(@D)
	$(call say,CC  )$(IMAGE_CC) -O1 -g -fdebug-macro -fPIC -shared -o $@ $<

SEED_TESTS = $(filter $(foreach area,perfdata image machine samples,$(BUILD)/tests/unit/$(area)/%),$(UNIT_TESTS))

$(SEEDS): tests/fuzz/make_seeds.py $(BUILD)/tests/fuzz/library.so | $(PROGRAM) $(SEED_TESTS)
	rm -rf $@ $@.new
	PYTHONPATH=tests/scenario python3 $< $(BUILD) $@.new
	mv $@.new $@

fuzzers:
	$(MAKE) BUILD=$(FUZZ) CC=clang CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(TARGETS:%=$(FUZZ)/tests/fuzz/%_fuzzer)

fuzz: fuzzers $(SEEDS)
	for target in $(TARGETS); do \
		corpus=$(abspath $(FUZZ))/corpus/$$target; mkdir -p $$corpus; \
		FUZZ_ROOT=$(SEEDS)/root $(abspath $(FUZZ))/tests/fuzz/$${target}_fuzzer \
			-max_total_time=$(SECONDS_EACH) -timeout=10 -malloc_limit_mb=256 \
			-entropic=0 -close_fd_mask=2 \
			-artifact_prefix=$(abspath $(FUZZ))/$$target- $$corpus $(SEEDS)/$$target || exit; \
	done

check-found: $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%_replay) $(SEEDS)
	@for target in $(FUZZ_TARGETS); do \
		log=$(BUILD)/tests/fuzz/$$target.log; \
		find $(SEEDS) $(abspath $(wildcard tests/fuzz/found)) -regex ".*/$$target/[^/]*" -print0 | \
			FUZZ_ROOT=$(SEEDS)/root xargs -0 $(BUILD)/tests/fuzz/$${target}_replay 2>$$log || \
			{ tail -n 80 $$log; exit 1; }; \
	done
