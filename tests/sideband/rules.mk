# The programs that the samples of tests/unit/samples pretend to come from, named by machine.
SAMPLED_PROGRAMS := $(addprefix $(BUILD)/tests/sideband/,x86_64 i386 aarch64)

$(filter %/x86_64,$(SAMPLED_PROGRAMS)): tests/sideband/program.S
$(filter-out %/x86_64,$(SAMPLED_PROGRAMS)): tests/sideband/portable.S

$(SAMPLED_PROGRAMS):
	@mkdir -p $(@D)
	$(call say,CC  )clang --target=$(@F)-linux-gnu -nostdlib -fuse-ld=lld -static -o $@ $^

$(filter $(BUILD)/tests/unit/samples/%,$(UNIT_TESTS)): | $(SAMPLED_PROGRAMS)
