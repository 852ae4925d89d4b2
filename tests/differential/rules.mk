INSN_CHECK := $(BUILD)/tests/differential/insn_check
TEST_TOOLS += $(INSN_CHECK)

$(INSN_CHECK): %: %.o $(ARCHIVE)
	$(LINK) -o $@ $^ $(ALL_LDLIBS)

PACKET_LISTER := $(BUILD)/tests/differential/packet_lister
TEST_TOOLS += $(PACKET_LISTER)

$(PACKET_LISTER): %: %.o $(ARCHIVE)
	$(LINK) -o $@ $^ -lipt
