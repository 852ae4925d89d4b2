# The program that the samples of tests/unit/sideband pretend to come from.
SAMPLED_PROGRAM := $(BUILD)/tests/sideband/program

$(SAMPLED_PROGRAM): tests/sideband/program.S
	@mkdir -p $(@D)
	clang --target=x86_64-linux-gnu -nostdlib -fuse-ld=lld -static -o $@ $<

$(filter $(BUILD)/tests/unit/sideband/%,$(UNIT_TESTS)): | $(SAMPLED_PROGRAM)
