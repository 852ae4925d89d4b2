UNGRAFTED = $(BUILD)/tests/stacks/ptdecode-ungrafted
TEST_TOOLS += $(UNGRAFTED)

$(UNGRAFTED): $(BUILD)/tests/stacks/no_grafts.o $(BUILD)/cmd/main.o $(ALLOCATOR) $(ARCHIVE)
	$(LINK) -Wl,--wrap=call_stack_can_carry -o $@ $^ $(ALL_LDLIBS)
