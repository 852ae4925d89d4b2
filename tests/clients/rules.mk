# make check-clients    gives each export to the program that reads it, which it installs if need be

.PHONY: check-clients

# The readers that Debian 12 lacks. Installing speedscope takes npm.
SPEEDSCOPE = $(BUILD)/clients/node_modules/speedscope/package.json
NEWER_GENHTML = $(BUILD)/clients/lcov/usr/bin/genhtml

$(SPEEDSCOPE):
	npm install --silent --ignore-scripts --prefix $(BUILD)/clients speedscope@1.25.0

$(NEWER_GENHTML):
	tests/clients/unpack-from-debian trixie lcov $(BUILD)/clients/lcov

check-clients: $(PROGRAM) $(BUILD)/tests/ptgen/ptgen $(BUILD)/tests/ptgen/ptlog.so $(SPEEDSCOPE)
	tests/install-packages tests/clients/packages.txt
	$(MAKE) $(NEWER_GENHTML)
	$(RUN_BATS) tests/clients
