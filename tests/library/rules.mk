# make bench-library    times each call of the library, from C and from Python, beside its command

LIBRARY_CALLER = $(BUILD)/tests/library/call
# tests/cli/library.bats installs the pages.
TEST_TOOLS += $(LIBRARY) $(PAGES) $(LIBRARY_CALLER)
# Without QUICK it is among them already.
THREADED_TESTS += $(if $(QUICK),$(THREADS)/tests/unit/api/library_test)

$(LIBRARY_CALLER): %: %.o $(LIBRARY)
	$(LINK) -o $@ $^ -Wl,-rpath,'$$ORIGIN/../..'

.PHONY: bench-library

bench-library: $(PROGRAM) $(LIBRARY_CALLER) $(BUILD)/cases/wide-short/truth.json
	@BUILD=$(BUILD) tests/library/time_calls.py $(BUILD)/cases/wide-short
