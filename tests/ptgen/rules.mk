# ptgen, and the cases that it generates under $(BUILD)/cases: see tests/README.md.
#
# make cases                        the small cases, which the tests use
# make build/cases/NAME/truth.json  any one case

PTGEN := $(BUILD)/tests/ptgen
PTGEN_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/ptgen/support/*.c)) \
	$(addprefix $(BUILD)/base/,arena.o error.o map.o mapped_file.o sentence.o text.o vector.o)
PTGEN_SOURCES := $(wildcard $(addprefix tests/ptgen/,*.c code/*.c machine/*.c perf/*.c truth/*.c))
PTLOG_SOURCES := $(wildcard tests/ptgen/plugin/*.c) tests/ptgen/code/branch.c \
	tests/ptgen/support/fatal.c base/vector.c
PTGEN_TOOLS := $(addprefix $(PTGEN)/,ptgen ptlog.so vmlinux iptlist iptblocks)
PTGEN_PROGRAMS := $(patsubst tests/ptgen/%,$(PTGEN)/%, \
	$(basename $(wildcard tests/ptgen/programs/*.c tests/ptgen/programs/*.cc)))
PTGEN_PROGRAMS := $(foreach each,$(PTGEN_PROGRAMS), \
	$(each)$(if $(filter lib%,$(notdir $(each))),.so))

$(PTGEN)/ptgen: $(PTGEN_SOURCES:%.c=$(BUILD)/%.o) $(PTGEN_SUPPORT)
	$(LINK) -o $@ $^ -lcapstone -lcrypto

$(PTGEN)/iptlist $(PTGEN)/iptblocks: $(PTGEN)/%: $(PTGEN)/libipt/%.o $(PTGEN)/libipt/raw_input.o \
		$(PTGEN_SUPPORT)
	$(LINK) -o $@ $^ -lipt

# What runs inside qemu takes no CFLAGS, which may ask for a sanitizer.
$(PTGEN)/ptlog.so: $(PTLOG_SOURCES) $(wildcard tests/ptgen/plugin/*.h)
	@mkdir -p $(@D)
	$(call say,CC  )$(CC) $(ALL_CPPFLAGS) $(WARNINGS) -Wno-conversion -O2 -pthread -shared -fPIC \
		-fvisibility=hidden -o $@ $(PTLOG_SOURCES)

# Every function of a traced program stays a function, and every call a call.
TRACED_FLAGS = -g -O1 -fno-inline -pthread -Wall

# This one is for the benchmark, and is built as a product would be.
$(PTGEN)/programs/shapes: TRACED_FLAGS = -g -O2 -Wall

$(PTGEN)/programs/%: tests/ptgen/programs/%.c
	@mkdir -p $(@D)
	$(call say,CC  )$(CC) $(TRACED_FLAGS) -o $@ $< -ldl

$(PTGEN)/programs/%: tests/ptgen/programs/%.cc
	@mkdir -p $(@D)
	$(call say,CC  )$(CXX) $(TRACED_FLAGS) -o $@ $<

$(PTGEN)/programs/%.so: tests/ptgen/programs/%.c
	@mkdir -p $(@D)
	$(call say,CC  )$(CC) $(TRACED_FLAGS) -shared -fPIC -o $@ $<

$(PTGEN)/vmlinux: $(addprefix tests/ptgen/code/,vmlinux.S vmlinux.lds kernel_hooks.h)
	@mkdir -p $(@D)
	$(call say,LINK)$(CC) -I. -c -o $@.o $< && \
		$(LD) -T tests/ptgen/code/vmlinux.lds --build-id=sha1 -o $@ $@.o

# A log holds for one libc. An upgrade may bring a file that is older than the log, so its time
# goes into the name of a stamp.
LIBC_STAMP := $(PTGEN)/libc-$(shell stat -Lc %Y "$$($(CC) -print-file-name=libc.so.6)" 2>/dev/null)
$(LIBC_STAMP):
	@mkdir -p $(@D) && rm -f $(@D)/libc-* && touch $@

$(PTGEN)/logs/%.log: tests/ptgen/record $(PTGEN)/ptlog.so $(PTGEN_PROGRAMS) $(LIBC_STAMP)
	$(call say,RUN )tests/ptgen/record $(PTGEN) $*

# $(call ptgen_case,LIST,NAME,WORKLOADS,OPTIONS) defines a case and adds it to a list. ptgen frees
# nothing, so a sanitized build must not look for leaks.
define PTGEN_CASE
$1 += $(BUILD)/cases/$2/truth.json
$(BUILD)/cases/$2/truth.json: $(PTGEN)/ptgen $(PTGEN)/vmlinux $(3:%=$(PTGEN)/logs/%.log)
	@rm -rf $$(@D)
	$$(call say,GEN )ASAN_OPTIONS=detect_leaks=0 $(PTGEN)/ptgen --out $$(@D) --raw \
		--root $$(realpath $(PTGEN)) $4 $$(filter %.log,$$+)
endef
ptgen_case = $(eval $(PTGEN_CASE))

include tests/ptgen/cases.mk

.PHONY: cases
.SECONDARY: $(PTGEN_PROGRAMS)
TEST_TOOLS += cases

cases: $(PTGEN_TOOLS) $(SMALL_CASES)
