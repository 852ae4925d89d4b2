.PHONY: demo remake-demo remake-table

demo: $(PROGRAM)
	@echo 'This recording is simulated: testdata/demo/demo.c ran under qemu, and tests/ptgen'
	@echo 'wrote the Intel PT trace that a processor would have.'
	@echo
	$(PROGRAM) report --symfs testdata/demo/symfs testdata/demo/perf.data
	@echo
	@echo 'To explore it in a browser:'
	@echo '  $(PROGRAM) view --symfs testdata/demo/symfs testdata/demo/perf.data'
	@echo 'man/ptdecode-tutorial.7.md goes on from here.'

remake-demo: $(PTGEN)/ptgen $(PTGEN)/ptlog.so
	testdata/demo/remake $(PTGEN)

# ptdecode-tutorial(7) shows the figures of both, and must follow.
remake-table: $(PTGEN)/ptgen $(PTGEN)/ptlog.so $(PROGRAM)
	testdata/table/remake $(PTGEN) $(PROGRAM)

# The pictures in the README. They need Chromium, which `make check-clients` installs.
.PHONY: remake-flamegraph remake-view

remake-view: $(PROGRAM)
	BUILD=$(abspath $(BUILD)) tests/clients/view/harness.py tests/clients/view/picture.py

remake-flamegraph: $(PROGRAM) $(BUILD)/cases/multi/truth.json
	cd $(BUILD)/cases/multi && ../../ptdecode export --symfs symfs --comms perl -o ../../perl.html
	tests/clients/browser.py $(BUILD)/perl.html shot man/flamegraph.png
