INSN_TOOLS := $(BUILD)/tests/differential/insn_check $(BUILD)/tests/differential/insn_text
TEST_TOOLS += $(INSN_TOOLS)

$(INSN_TOOLS): %: %.o $(ARCHIVE)
	$(LINK) -o $@ $^ $(ALL_LDLIBS)

PACKET_LISTER := $(BUILD)/tests/differential/packet_lister
TEST_TOOLS += $(PACKET_LISTER)

$(PACKET_LISTER): %: %.o $(ARCHIVE)
	$(LINK) -o $@ $^ -lipt
