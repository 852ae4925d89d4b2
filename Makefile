# make            builds build/ptdecode and build/libptdecode.so; V=1 shows the whole commands
# make deps       installs the Debian or Ubuntu packages that building and testing need
# make demo       reports on a bundled, simulated recording
# make check      runs the tests; tests/rules.mk has its parts and the linters
# make bench      measures speed and memory beside perf and libipt
# make install    honours PREFIX and DESTDIR, as does make uninstall
# make dist       writes the last commit to build/ptdecode-VERSION.tar.gz
# make deb        makes a Debian package in build/

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

LIBRARIES = libelf libdw capstone libzstd zlib liblzma json-c
PROGRAM_LIBRARIES = ncursesw
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings \
	-Wstrict-prototypes -Wmissing-prototypes -Wpointer-arith -Wno-unused-parameter \
	-Wno-missing-field-initializers
# Recursively expanded, so that `make deps` can install what they look for in the same run.
LIBRARY_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))
ALL_CPPFLAGS = -std=gnu11 -D_GNU_SOURCE -I. $(LIBRARY_CPPFLAGS) $(CPPFLAGS)
# The program and the library are made of the same objects.
# A fused multiply-add, as arm64 has, would round times differently.
ALL_CFLAGS = -pthread -fPIC -fvisibility=hidden -ffp-contract=off $(WARNINGS) $(CFLAGS)
ALL_LDLIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES) $(PROGRAM_LIBRARIES)) -liberty -lm $(LDLIBS)
# Before a command: unless V is set, hides it and prints $1 and the target, or with -s nothing.
say = $(if $(V),,$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,$(info $1 $@))@)
LINK = $(call say,LINK)$(CC) $(ALL_CFLAGS) $(LDFLAGS)

SOURCES := $(sort $(shell find $(wildcard arch base cmd decoder perfdata view) -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
PROGRAM := $(BUILD)/ptdecode
# A sanitizer has its own malloc(), which ends the program too when it fails.
ALLOCATOR := $(if $(filter -fsanitize=%,$(CFLAGS) $(LDFLAGS)),,$(BUILD)/cmd/allocator.o)
# Everything but main() and malloc(), for the program and the unit tests to link.
ARCHIVE := $(BUILD)/libptdecode.a
LIBRARY := $(BUILD)/libptdecode.so
# Its number changes only with a release that programs built for the last one cannot use.
SONAME := libptdecode.so.0
IS_STATIC := $(filter -static -static-pie,$(CFLAGS) $(LDFLAGS))
PAGES := $(patsubst man/%.md,$(BUILD)/man/%,$(wildcard man/*.[1-8].md))

.PHONY: all deps man clean
.DELETE_ON_ERROR:

all: $(PROGRAM) $(if $(IS_STATIC),,$(LIBRARY))

$(PROGRAM): $(BUILD)/cmd/main.o $(ALLOCATOR) $(ARCHIVE)
	$(LINK) -o $@ $^ $(ALL_LDLIBS)

# In a static program, only the linker can put one function in front of another.
ifneq ($(and $(ALLOCATOR),$(IS_STATIC)),)
$(ALLOCATOR): ALL_CPPFLAGS += -DWRAPPED_BY_LINKER
$(PROGRAM): LINK += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc
endif

$(LIBRARY): PROGRAM_LIBRARIES =
$(LIBRARY): $(filter $(BUILD)/decoder/api/%,$(OBJECTS)) $(ARCHIVE) decoder/api/exports.map
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,decoder/api/exports.map \
		-o $@ $(filter-out %.map,$^) $(ALL_LDLIBS)
	@ln -sf $(@F) $(@D)/$(SONAME)

$(ARCHIVE): $(filter-out $(BUILD)/cmd/main.o $(BUILD)/cmd/allocator.o,$(OBJECTS))
	@rm -f $@
	$(call say,AR  )$(AR) rcs $@ $^

$(BUILD)/%.o: %.c Makefile | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	$(call say,CC  )$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# Packing a step's results into vectors, to save a few stores, makes it slower.
$(BUILD)/decoder/pt/engine.o: ALL_CFLAGS += -fno-tree-slp-vectorize

# The assembler embeds these, so the compiler does not list them.
FLAMEGRAPH := decoder/format/export/stacks/flamegraph
$(BUILD)/$(FLAMEGRAPH)_page.o: $(wildcard $(FLAMEGRAPH)/*)
VIEW_PAGE := $(sort $(shell find view/page $(FLAMEGRAPH) -name '*.js' -o -name '*.css' -o -name '*.svg') \
	view/page/index.html)
$(BUILD)/view/files.o: $(VIEW_PAGE) $(sort $(dir $(VIEW_PAGE)))
$(BUILD)/view/files.o: ALL_CPPFLAGS += -DPAGE_FILES='"$(shell echo $(VIEW_PAGE) | tr ' ' ,)"'

deps:
	tests/install-packages

man: $(PAGES)

$(BUILD)/man/%: man/%.md cmd/install/manual.sed
	@mkdir -p $(@D)
	$(call say,MAN )lowdown -s -Tman --parse-no-super --out-no-smarty -M title=$(basename $*) \
		-M section=$(subst .,,$(suffix $*)) -M source=ptdecode -o $@ $< && \
		sed -i -zEf cmd/install/manual.sed $@

clean:
	rm -rf $(BUILD)

include cmd/install/rules.mk tests/rules.mk testdata/rules.mk
-include $(shell find $(BUILD) $(foreach other,variant clients kernel,-path $(BUILD)/$(other) -prune -o) \
	-name '*.d' -print 2>/dev/null)
