# make fuzz                                 each target for a minute, under ASan and UBSan
# make fuzz TARGETS=trace SECONDS_EACH=1200
#
# An input that finds a fault is left in $(FUZZ). Once the fault is fixed, it goes into
# tests/fuzz/found/TARGET, which `make check-sanitized` replays.

FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ = $(BUILD)/variant/fuzz
SECONDS_EACH = 60

.PHONY: fuzz check-found

$(BUILD)/tests/fuzz/%_fuzzer: $(BUILD)/tests/fuzz/%_fuzz.o $(ARCHIVE)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(ALL_LDLIBS)

$(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%_replay): %_replay: %_fuzz.o $(BUILD)/tests/fuzz/replay.o $(ARCHIVE)
	$(LINK) -o $@ $^ $(ALL_LDLIBS)

$(FUZZ)/seeds:
	tests/fuzz/make-seeds $@

fuzz: | $(FUZZ)/seeds
	$(MAKE) BUILD=$(FUZZ) CC=clang CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(patsubst %,$(FUZZ)/tests/fuzz/%_fuzzer,$(or $(TARGETS),$(FUZZ_TARGETS)))
	for target in $(or $(TARGETS),$(FUZZ_TARGETS)); do \
		FUZZ_CACHE=$(FUZZ)/seeds/cache $(FUZZ)/tests/fuzz/$${target}_fuzzer \
			-max_total_time=$(SECONDS_EACH) -timeout=10 -close_fd_mask=2 \
			-artifact_prefix=$(FUZZ)/$$target- $(FUZZ)/seeds/$$target || exit; \
	done

check-found: $(patsubst tests/fuzz/found/%,$(BUILD)/tests/fuzz/%_replay,$(wildcard tests/fuzz/found/*))
	@for replay in $^; do \
		$$replay tests/fuzz/found/$$(basename $$replay _replay)/* || exit; \
	done
