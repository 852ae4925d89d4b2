# Recordings for the tests of the exports that are made of call stacks.
# shellcheck disable=SC2034
DEMO=("$ROOT/testdata/demo/perf.data" --symfs "$ROOT/testdata/demo/symfs")

# In app, main runs 3 instructions, work 3 and leaf 2; tool runs 2. The 500 and 100 ns that follow
# the returns of leaf and work pass in their callers.
two_threads() {
	scenario <<-'EOF'
		program /bin/app
		code    main:: call work; nop; syscall
		        work:: call leaf; ptwrite %rax; ret
		        leaf:: nop; ret
		program /bin/tool at=0x800000
		code    other:: nop; syscall
		task    app app tid=100
		task    tool tool tid=200
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; tnt T; tsc 1500; ptw 42; tnt T; tsc 1600; tip.pgd
		cpu     1 tool
		trace   psb+ tsc=3000; tip.pge other; tip.pgd
	EOF
}

# The trace overflows in work, so main is only presumed to be below what follows.
with_a_gap() {
	scenario <<-'EOF'
		code    main:: call work; ud2
		        work:: nop; top: jnz top; again: (nop;)*9 syscall
		trace   psb+ tsc=1000; tip.pge main; tnt T; tsc 1100; ovf; tsc 1500; fup again; tip.pgd
	EOF
}

# How every export must spell the function of hostile_names(), but for the ";" of folded stacks.
# shellcheck disable=SC2034
HOSTILE='a"b;c\x0ad</script><img src=x>\xff'

hostile_names() {
	scenario <<-'EOF'
		set     build-ids=none
		code    main:: call NAME_TO_BE_REPLACED_IN_PLACE; syscall
		        NAME_TO_BE_REPLACED_IN_PLACE:: nop; ret
		task    TASK_TO_REPLACE
		trace   psb+ tsc=1000; tip.pge main; tnt T; tsc 1500; tip.pgd
	EOF
	perl -0777 -pi -e 's|NAME_TO_BE_REPLACED_IN_PLACE|a"b;c\nd</script><img src=x>\xff|g;
		s|TASK_TO_REPLACE|t;"\n\xfe</script>!|g' perf.data symfs/bin/app
}

# Turns the trace of tests/cli/counted.bash into samples with call chains, in sampled.data.
sample_stacks() {
	sample_counted i1000ig32
}

# report_total FIELD [OPTIONS]
report_total() {
	ptdecode report --json --quiet "${@:2}" | jq ".events[] | select(.total > 0).$1"
}

# "COUNT NAME" for each named function, sorted, as report has them.
report_counts() {
	ptdecode report --json --quiet "$@" |
		jq -r '.events[].rows[] | select(.self > 0) | "\(.self) \(.symbol)"' | sort
}
