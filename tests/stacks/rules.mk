STEPWISE = $(BUILD)/tests/stacks/ptdecode-stepwise
TEST_TOOLS += $(STEPWISE)

$(STEPWISE): $(BUILD)/tests/stacks/no_partial_trees.o $(BUILD)/cmd/main.o $(ALLOCATOR) $(ARCHIVE)
	$(LINK) -Wl,--wrap=call_stack_can_carry -o $@ $^ $(ALL_LDLIBS)
