# make check-clients    gives each export to the program that reads it, which it installs if need be

.PHONY: check-clients download-clients

# The readers that Debian 12 lacks. Installing speedscope takes npm.
SPEEDSCOPE = $(BUILD)/clients/node_modules/speedscope/package.json
NEWER_GENHTML = $(BUILD)/clients/lcov/usr/bin/genhtml

$(SPEEDSCOPE):
	npm install --silent --ignore-scripts --prefix $(BUILD)/clients speedscope@1.25.0

$(NEWER_GENHTML):
	tests/clients/unpack-from-debian trixie lcov $(BUILD)/clients/lcov

# Newer and older releases than Debian 12 has. Installing them takes micromamba.
# Later builds of Python keep frame pointers, which would hide a failure to read its unwinding rules.
CONDA = $(abspath $(BUILD))/clients/conda
OLD_GO = $(abspath $(BUILD))/clients/go-1.16
$(CONDA)/bin/go: CONDA_PACKAGES = 'elfutils>=0.191' 'go-nocgo>=1.26' python=3.13.5 'nodejs>=26' libiconv
$(OLD_GO)/bin/go: CONDA_PACKAGES = go-nocgo=1.16

$(CONDA)/bin/go $(OLD_GO)/bin/go:
	micromamba create --quiet --yes --prefix $(@:/bin/go=) --channel conda-forge $(CONDA_PACKAGES)

# That prefix has its own iconv.h, which hides that of the C library.
.PHONY: with-newer-elfutils
with-newer-elfutils: $(CONDA)/bin/go
	PKG_CONFIG_PATH=$(CONDA)/lib/pkgconfig $(MAKE) BUILD=$(BUILD)/variant/elfutils CFLAGS=-O0 \
		LDFLAGS=-Wl,-rpath,$(CONDA)/lib LDLIBS=-liconv all

download-clients: $(CONDA)/bin/go $(OLD_GO)/bin/go $(SPEEDSCOPE)

check-clients: download-clients with-newer-elfutils $(BUILD)/tests/image/symbolize
check-clients: $(PROGRAM) $(BUILD)/tests/ptgen/ptgen $(BUILD)/tests/ptgen/ptlog.so
	tests/install-packages tests/clients/packages.txt
	$(MAKE) $(NEWER_GENHTML)
	$(RUN_BATS) tests/clients
