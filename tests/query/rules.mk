QUERY_DRIVERS = $(BUILD)/tests/query/windows $(BUILD)/tests/query/costs
TEST_TOOLS += $(QUERY_DRIVERS)

$(QUERY_DRIVERS): %: %.o $(BUILD)/tests/query/answers.o $(BUILD)/tests/query/opened.o $(ARCHIVE)
	$(LINK) -o $@ $^ $(ALL_LDLIBS)
