# The tests and linters. A folder under tests/ that builds tools has a rules.mk of its own, which
# adds them to TEST_TOOLS.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(shell find tests/unit -name '*_test.c')))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))
TEST_TOOLS :=
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
# The tests find the program and their tools through $BUILD.
RUN_BATS = BUILD=$(abspath $(BUILD)) tests/run-bats
# One job more than there are cores, since some tests sleep.
RUN_BATS_FILES = $(RUN_BATS) --jobs $$(($$(nproc) + 1)) --no-parallelize-within-files
# A recipe that makes its arguments on all cores, unless make was given -j itself.
make_in_parallel = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $1

include $(wildcard tests/*/rules.mk)

.PHONY: check check-unit check-cli check-slow check-sanitized check-corpus test-tools
.PHONY: lint lint-layers lint-format lint-tidy lint-shell lint-pages typecheck format

check: | $(filter deps,$(MAKECMDGOALS))
	+@$(call make_in_parallel,test-tools $(UNIT_TESTS))
	@$(MAKE) --no-print-directory check-unit check-cli

test-tools: all man $(TEST_TOOLS)

$(BUILD)/tests/%.o: WARNINGS += -Wno-conversion

$(UNIT_TESTS): %: %.o $(UNIT_SUPPORT) $(ARCHIVE)
	$(LINK) -o $@ $^ $(ALL_LDLIBS) -lcmocka

check-unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

check-cli: test-tools
	$(RUN_BATS_FILES) --filter-tags '!slow' tests/cli tests/differential

check-slow: test-tools
	$(RUN_BATS_FILES) --filter-tags slow tests/cli tests/differential

# No sanitizer sees into assembly, so this build takes the engine's portable step.
SANITIZED = $(BUILD)/variant/sanitized
COMMA = ,

# CI's part: damaged input, and the commands whose code the unit tests and the fuzzers hardly reach.
QUICK_SANITIZED = $(patsubst %,tests/cli/%.bats,browse causes damage diff-changes inlined record \
	tail tracks view wall-clock)

check-sanitized: test-tools
	$(MAKE) BUILD=$(SANITIZED) CFLAGS='-O1 -g1 $(SANITIZERS)' CPPFLAGS=-DWITHOUT_ASSEMBLY \
		$(SANITIZED)/ptdecode check-unit check-found
	ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 VARIANT=$(abspath $(SANITIZED)) \
		$(RUN_BATS_FILES) --filter-tags '!no-sanitizer$(if $(QUICK),$(COMMA)!slow)' \
		$(if $(QUICK),$(QUICK_SANITIZED),tests/cli tests/differential/report.bats)

# Real recordings are not part of the project: CORPUS names a folder of them, with a MANIFEST.tsv.
check-corpus: test-tools
	CORPUS=$(abspath $(or $(CORPUS),$(error set CORPUS to the folder of recordings))) \
		$(RUN_BATS_FILES) tests/corpus

# `make lint FILES='a.c b.h'` looks at those files alone.
FILES = $(shell git ls-files --cached --others --exclude-standard)
C_FILES = $(filter %.c %.h,$(FILES))
SHELL_FILES = $(filter %.bats %.bash,$(FILES)) $(shell grep -lIE '^#!/(usr/)?bin/(env )?(ba)?sh$$' $(FILES))
PYTHON_FILES = $(filter-out tests/%_test.py,$(filter %.py,$(FILES)))

lint: lint-layers lint-format lint-tidy lint-shell lint-pages

lint-layers:
	tests/check-layers

lint-format:
	$(if $(C_FILES),@clang-format --dry-run --Werror $(C_FILES))

# The kernel module needs a kernel's headers; it is built with -Werror.
lint-tidy:
	@printf '%s\n' $(filter-out tests/ptvm/module/%,$(filter %.c,$(C_FILES))) | \
		xargs -r -P "$$(nproc)" -I{} clang-tidy --quiet {} -- $(ALL_CPPFLAGS) -fno-caret-diagnostics

lint-shell:
	$(if $(strip $(SHELL_FILES)),shellcheck -x $(SHELL_FILES))
	@tests/lint-bats $(filter tests/%.bats tests/%.bash,$(FILES))

# A Node.js that is not Debian's does not look there for modules.
lint-pages:
	$(if $(filter %.js,$(FILES)),NODE_PATH=/usr/share/nodejs eslint --no-eslintrc --format unix \
		--config tests/eslint/rules.js $(filter %.js,$(FILES)))

# All headers must also compile together, so that no two define one name.
typecheck:
	@find arch base decoder perfdata -name '*.h' -printf '#include "%p"\n' | \
		$(CC) $(ALL_CPPFLAGS) -fsyntax-only -xc -
	$(if $(filter $(SOURCES),$(FILES)),@for compiler in gcc clang; do \
		$$compiler $(ALL_CPPFLAGS) $(WARNINGS) -Werror -fsyntax-only \
			$(filter $(SOURCES),$(FILES)) || exit; \
	done)
	$(if $(PYTHON_FILES),mypy --strict --cache-dir $(BUILD)/mypy $(PYTHON_FILES))
	$(if $(filter view/page/%.js,$(FILES)),tsc -p view/page)
	$(if $(filter $(FLAMEGRAPH)/%.js,$(FILES)),tsc --allowJs --checkJs --noImplicitAny --noEmit \
		--skipLibCheck --target es2022 $(FLAMEGRAPH)/*.js)

format:
	$(if $(C_FILES),@clang-format -i $(C_FILES))
