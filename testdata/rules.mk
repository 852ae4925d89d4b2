.PHONY: demo remake-demo

demo: $(PROGRAM)
	@echo 'This recording is simulated: testdata/demo/demo.c ran under qemu, and tests/ptgen'
	@echo 'wrote the Intel PT trace that a processor would have.'
	@echo
	$(PROGRAM) report --symfs testdata/demo/symfs testdata/demo/perf.data

remake-demo: $(PTGEN)/ptgen $(PTGEN)/ptlog.so
	testdata/demo/remake $(PTGEN)
