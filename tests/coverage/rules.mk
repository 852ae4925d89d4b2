# make coverage    runs the tests on a build that counts lines, and fails below LEAST_COVERAGE

COVERED = $(BUILD)/variant/coverage
LEAST_COVERAGE = 90

.PHONY: coverage

# The product alone: the generators would be slow for nothing.
$(OBJECTS): ALL_CFLAGS += $(PRODUCT_CFLAGS)

coverage:
	@mkdir -p $(COVERED) && find $(COVERED) -name '*.gcda' -delete
	$(MAKE) BUILD=$(COVERED) CC=gcc PRODUCT_CFLAGS='-Og --coverage -fprofile-update=single' \
		LDFLAGS=--coverage check check-slow
	tests/coverage/summarize.py --least $(LEAST_COVERAGE) --missed $(COVERED)/missed.txt \
		$(SOURCES:%.c=$(COVERED)/%.gcno)
