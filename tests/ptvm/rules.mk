# ptvm, which records a real Linux kernel under qemu: see tests/README.md.
#
# make check-kernel     checks every case on each kernel with each kind of mitigations
# make check-kernel KERNELS=6.12 MITIGATIONS='default off' CASES='mixed task' CPUS=3    a part
# make check-kernel QUICK=1                                                             CI's part

PTVM := $(BUILD)/kernel
PTVM_SOURCES := $(wildcard tests/ptvm/plugin/*.c) base/text.c base/vector.c \
	$(addprefix tests/ptgen/,code/branch.c machine/trace_unit.c support/fatal.c)
PTVM_PROGRAMS := $(patsubst tests/ptvm/%.c,$(PTVM)/%,$(wildcard tests/ptvm/programs/*.c))

KERNELS = $(if $(QUICK),,6.1) 6.12
MITIGATIONS = stuff $(if $(QUICK),,default off)
CPUS = 2
kernel_options.default =
kernel_options.stuff = retbleed=stuff
kernel_options.off = mitigations=off

ALL_GUEST_CASES = $(subst _,-,$(shell sed -n 's/^case_\([a-z_]*\).*/\1/p' tests/ptvm/guest/cases))
QUICK_GUEST_CASES = mixed task sampled tsc-only thread-exec lossy kprobe insmod jit ftrace \
	record-trigger-as-user record-last
GUEST_CASES = $(or $(CASES),$(if $(QUICK),$(QUICK_GUEST_CASES),$(ALL_GUEST_CASES)))

.PHONY: check-kernel download-kernel ptvm-packages
.SECONDARY: $(PTVM_PROGRAMS)
.PRECIOUS: $(PTVM)/%/vmlinuz $(PTVM)/%/module/softpt.ko

download-kernel: $(KERNELS:%=$(PTVM)/%/vmlinuz)

ptvm-packages:
	tests/install-packages tests/ptvm/packages.txt

# What runs inside qemu takes no CFLAGS, which may ask for a sanitizer.
$(PTVM)/ptvm.so: $(PTVM_SOURCES) $(wildcard tests/ptvm/plugin/*.h) tests/ptvm/request.h \
		tests/ptgen/machine/trace_unit.h
	@mkdir -p $(@D)
	$(call say,CC  )$(CC) $(ALL_CPPFLAGS) $(WARNINGS) -Wno-conversion -O2 -shared -fPIC -fvisibility=hidden \
		-o $@ $(PTVM_SOURCES)

$(PTVM)/compare: $(BUILD)/tests/ptvm/compare.o $(PTGEN_SUPPORT)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

$(PTVM)/programs/workload32: GUEST_FLAGS = -m32 -nostdlib -static -fno-pie -no-pie

$(PTVM)/programs/%: tests/ptvm/programs/%.c
	@mkdir -p $(@D)
	$(call say,CC  )$(CC) -D_GNU_SOURCE -g -O2 -pthread -Wall $(GUEST_FLAGS) -o $@ $<

$(PTVM)/%/vmlinuz:
	tests/ptvm/unpack-kernel $* $(@D)

# The variables of this make mean nothing to the kernel's.
$(PTVM)/%/module/softpt.ko: $(PTVM)/%/vmlinuz $(wildcard tests/ptvm/module/*) tests/ptvm/request.h
	@mkdir -p $(@D)
	cp tests/ptvm/module/* $(@D)
	MAKEFLAGS= make -s -C $(<D)/usr/src/*-amd64 -f $(abspath $(<D))/usr/src/*-common*/Makefile \
		M=$(abspath $(@D)) KCPPFLAGS=-I$(CURDIR) CONFIG_DEBUG_INFO_BTF_MODULES= modules

$(PTVM)/%/initrd: $(PTVM)/%/module/softpt.ko $(PTVM_PROGRAMS) $(PROGRAM) tests/ptvm/make-initrd \
		$(wildcard tests/ptvm/guest/*) | ptvm-packages
	tests/ptvm/make-initrd $(@D) $(PTVM_PROGRAMS) $(PROGRAM)

# One boot, of kernel $1 with mitigations $2. Another choice of cases or CPUs records anew.
define PTVM_BOOT
$(PTVM)/recordings/$1-$2/$(PTVM_STAMP): $(PTVM)/$1/initrd $(PTVM)/ptvm.so tests/ptvm/record
	@rm -rf $$(@D)
	APPEND=$(kernel_options.$2) CPUS=$(CPUS) tests/ptvm/record $$(<D) $$(@D) $(GUEST_CASES)
	@touch $$@

.PHONY: check-kernel-$1-$2
check-kernel: check-kernel-$1-$2
check-kernel-$1-$2: $(PTVM)/recordings/$1-$2/$(PTVM_STAMP) $(PROGRAM) $(PTVM)/compare \
		$(BUILD)/tests/stacks/ptdecode-stepwise $(BUILD)/tests/query/windows
	RECORDINGS=$$(abspath $$(<D)) $$(RUN_BATS_FILES) tests/kernel
endef

PTVM_STAMP := .recorded-$(firstword $(shell echo $(GUEST_CASES) $(CPUS) | cksum))
# Linux 6.1 ignores retbleed=stuff.
$(foreach kernel,$(KERNELS),$(foreach mitigations,$(MITIGATIONS), \
	$(if $(filter-out 6.1-stuff,$(kernel)-$(mitigations)), \
		$(eval $(call PTVM_BOOT,$(kernel),$(mitigations))))))
