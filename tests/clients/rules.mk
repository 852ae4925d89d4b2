# make check-clients    gives each export to the program that reads it, which it installs if need be

.PHONY: check-clients

check-clients: $(PROGRAM) $(BUILD)/tests/ptgen/ptgen $(BUILD)/tests/ptgen/ptlog.so
	tests/install-packages tests/clients/packages.txt
	$(RUN_BATS) tests/clients
