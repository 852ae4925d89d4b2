INSN_CHECK := $(BUILD)/tests/differential/insn_check
TEST_TOOLS += $(INSN_CHECK)

$(INSN_CHECK): %: %.o $(ARCHIVE)
	$(LINK) -o $@ $^ $(ALL_LDLIBS)
