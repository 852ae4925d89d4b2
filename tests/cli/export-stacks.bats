#!/usr/bin/env bats
# The formats of export that are made of call stacks. See also tests/clients.
# shellcheck disable=SC2154
load common
load counted
load stacked

FORMATS=(flamegraph folded pprof callgrind perfetto chrome)

setup_file() {
	share_counted gcc -O2 -no-pie
}

folded() {
	ptdecode export --format folded --quiet "$@"
}

sum() {
	awk '{ sum += $NF } END { print sum }'
}

# slices [OPTIONS]: lists the timeline, which must be the same in both formats.
slices() {
	ptdecode export --quiet -o calls.json "$@" && ptdecode export --quiet -o calls.pftrace "$@" &&
		"$ROOT/tests/cli/slices.py" calls.json >listed &&
		"$ROOT/tests/cli/slices.py" calls.pftrace | cmp - listed && cat listed
}

# annotated FILE [OPTIONS]: "COUNT NAME" for each function. It fails on any complaint.
annotated() {
	callgrind_annotate --threshold=100 --auto=no --show-percs=no "${@:2}" "$1" >shown 2>complaints
	[[ ! -s complaints ]] || return
	sed -nE 's/,//g; s/^ *([1-9][0-9]*) [ 0-9.]*[^: ]+:(.*) \[[^ ]*\]$/\1 \2/p' shown | sort
}

@test "folded stacks have exact weights, by instructions or by time" {
	two_threads
	diff <(folded --symfs symfs) - <<-'EOF'
		app;main 3
		app;main;work 3
		app;main;work;leaf 2
		tool;other 2
	EOF
	diff <(folded --symfs symfs --weight time --per-thread) - <<-'EOF'
		app/100;main 100
		app/100;main;work 500
	EOF
	[[ $(folded --symfs symfs --symbols leaf) == 'app;main;work;leaf 2' ]]
}

@test "folded has one line for contexts that read the same" {
	scenario <<-'EOF'
		code    main:: call work; syscall
		        work:: call both; jmp both
		        both:: call leaf; ret
		        leaf:: ret
		trace   psb+; tip.pge main; tnt TTTT; tip.pgd
	EOF
	diff <(folded --symfs symfs) - <<-'EOF'
		app;main 2
		app;main;work 2
		app;main;work;both 4
		app;main;work;both;leaf 2
	EOF
}

@test "folded totals equal those of report, for a trace and for samples" {
	use_counted
	sample_stacks
	[[ $(folded | sum) == "$(report_total total)" ]]
	[[ $(folded --weight time | sum) == "$(report_total total_ns)" ]]
	[[ $(folded sampled.data | sum) == "$(report_total total sampled.data)" ]]
	[[ $(folded sampled.data --weight samples | sum) == "$(report_total samples sampled.data)" ]]
	folded sampled.data | grep ';main;'
}

@test "callgrind_annotate finds report's counts, recursion once, and the source's lines" {
	ptdecode export -o demo.callgrind "${DEMO[@]}"
	diff <(annotated demo.callgrind) <(report_counts "${DEMO[@]}")
	annotated demo.callgrind --inclusive=yes >inclusive
	for name in fibonacci quicksort main; do
		grep -x "$(folded "${DEMO[@]}" | grep ";${name}[; ]" | sum) $name" inclusive
	done
	use_counted
	ptdecode export --dsos counted -o counted.callgrind
	callgrind_annotate counted.callgrind "$COUNTED" | grep -F ':twice (2,000x)'
	sample_stacks
	ptdecode export --dsos counted -o sampled.callgrind sampled.data
	diff <(annotated sampled.callgrind) <(report_counts --dsos counted sampled.data)
}

@test "callgrind_annotate finds callers from the source's folder" {
	use_counted
	ptdecode export -o counted.callgrind
	(cd "$ROOT" && callgrind_annotate --tree=caller --auto=no "$OLDPWD/counted.callgrind") |
		grep -B1 '\* .*counted.c:twice' | grep -F 'counted.c:work (2,000x)'
}

@test "callgrind_annotate tells apart the functions of binaries without DWARF" {
	two_threads
	perl -pi -e 's/other/main\0/g' symfs/bin/tool
	ptdecode export --symfs symfs -o two.callgrind
	[[ $(annotated two.callgrind | grep main | xargs) == '2 main 3 main' ]]
}

@test "a timeline has the PTWRITEs of a trace without branches" {
	scenario <<-'EOF'
		set     branch=0
		code    start:: nop; here: ptwrite %eax; syscall
		trace   psb+ tsc=1000; ptw 42 ip; fup here; tsc 2000; ovf; tsc 3000; ptw 43 ip; fup here
	EOF
	diff <(slices --symfs symfs) - <<-'EOF'
		app 1000 1000 ptwrite ptwrite 0x2a
		app 2000 2000 gap [gap: overflow]
		app 3000 3000 ptwrite ptwrite 0x2b
	EOF
}

@test "a file tells of its filters and warnings, and an empty one of what there is" {
	with_a_gap
	for format in flamegraph pprof callgrind perfetto chrome; do
		ptdecode export --quiet --symfs symfs --format $format --comms app --tid 7,90-110 |
			zcat -f >file
		grep -aq 'Filtered by --tid 7,90-110 --comms app' file
		grep -aq 'Warning: perf.data: 1 gap where the processor dropped packets' file
	done
	run -1 folded --symfs symfs --event cycles
	[[ $output == *'pass the filters --event cycles; its events are intel_pt'* ]]
	run -1 folded --symfs symfs --time 7,
	[[ $output == *'--time 7.000000000,; the recording spans '* ]]
}

@test "a timeline has the calls of each thread, and PTWRITE values" {
	two_threads
	diff <(slices --symfs symfs) - <<-'EOF'
		app 1000 1600 call main
		app 1000 1500 call work
		app 1000 1000 call leaf
		app 1500 1500 ptwrite ptwrite 0x2a
		tool 3000 3000 call other
	EOF
}

@test "a caller that only a return reveals holds its earlier callees" {
	scenario <<-'EOF'
		code    main:: call work; back: syscall
		        work:: nop; middle: ret
		trace   psb+ middle tsc=1000; tsc 1200; tip back; tsc 1300; tip.pgd
	EOF
	diff <(slices --symfs symfs) - <<-'EOF'
		app 1000 1300 call main
		app 1000 1200 call work
	EOF
	grep -F '"its call was not seen"' calls.json
}

@test "gaps and inferred frames are marked" {
	with_a_gap
	folded --symfs symfs | grep -F 'app;main_[inferred];work'
	run -0 slices --symfs symfs
	[[ ${lines[0]} == *' inferred main' && $output == *' gap [gap: overflow]'* ]]
}

@test "timelines of a real program nest, and have every call and switch" {
	use_counted
	slices --dsos counted >traced
	[[ $(grep -c ' call twice$' traced) == 2000 ]]
	grep -qF 'switch [off CPU]' traced
	slices --time 40%-60% | grep -c ' call _start$'
	sample_stacks
	slices sampled.data | grep -c ' sampled main$'
}

@test "a timeline keeps to its budget by leaving out the shortest calls, and says so" {
	use_counted
	slices >all
	run -0 ptdecode export --min-duration 1.5us -o long.json
	awk '$3 - $2 >= 1500' all >long
	"$ROOT/tests/cli/slices.py" long.json | diff - long
	[[ ${output//,/} == *"left out $(($(wc -l <all) - $(wc -l <long))) slices shorter than 1.50 us"* ]]
	for file in small.json small.pftrace; do
		run -0 ptdecode export --max-size 20K -o $file
		[[ $output == *'narrow --time or raise --max-size' ]]
		(($(stat -c %s $file) <= 20480))
		grep -aq 'left out .* slices shorter than' $file
		"$ROOT/tests/cli/slices.py" $file >kept
		shortest=$(awk '{ print $3 - $2 }' kept | sort -nr | tail -1)
		awk -v least="$shortest" '$3 - $2 >= least' all | diff - kept
	done
}

@test "names stay text in every format" {
	hostile_names
	task='t;"\x0a\xfe</script>!'
	[[ $(folded --symfs symfs | tail -1) == "${task/;/\\x3b};main;${HOSTILE/;/\\x3b} 2" ]]
	slices --symfs symfs | grep -xF "$task 1000 1000 call $HOSTILE"
	ptdecode export --symfs symfs -o names.callgrind
	annotated names.callgrind | grep -xF "2 $HOSTILE"
	ptdecode export --symfs symfs --format pprof | zcat | grep -acF "$HOSTILE"
	ptdecode export --symfs symfs -o names.html
	[[ $(grep -o '</script>' names.html | wc -l) == 2 ]]
	sed -n 's/^<script id="data"[^>]*>//p' names.html | jq -r '.names[]' | grep -xF "$HOSTILE"
}

@test "the output is the same for any number of workers" {
	use_counted
	for format in "${FORMATS[@]}"; do
		ptdecode export --format "$format" --dsos counted -j1 -o one
		ptdecode export --format "$format" --dsos counted -j3 --chunk-size 1 | cmp - one
	done
}

@test "an export that fails says why, and leaves no half file" {
	use_counted
	mkdir out
	echo old >out/kept
	for format in "${FORMATS[@]}"; do
		run -1 ptdecode export --format "$format" --dsos nothing -o out/kept
		[[ $output == *'pass the filters'* ]]
		run -1 bash -c "trap '' XFSZ; ulimit -f 1; ptdecode export --format $format -o out/kept"
		[[ $output == *'File too large'* && $(ls -A out) == kept && $(<out/kept) == old ]]
	done
	run -1 ptdecode export -o a.json --min-duration 1s
	[[ $output == *'no call lasts 1.00 s; lower --min-duration' ]]
	run -1 ptdecode export -o a.html --max-size 1K
	[[ $output == *'raise --max-size' ]]
	run -1 ptdecode export -o a.folded --weight samples
	[[ $output == *'there are no samples to weigh'* ]]
	run -2 ptdecode export -o a.folded --min-duration 1us
	[[ $output == *'--min-duration does not apply to the format folded'* ]]
	run -2 ptdecode export -o a.json --min-duration 5
	[[ $output == *"'5' is not a duration"* ]]
}

@test "a trace without times has no timeline" {
	scenario <<<$'code main:: syscall\ntrace psb+; tip.pge main; tip.pgd'
	run -1 ptdecode export --symfs symfs -o calls.json
	[[ $output == *'the trace has no times'* ]]
	run -1 ptdecode export --raw-pt raw/*.pt --images raw/images.txt -o calls.json
	[[ $output == *'a bare stream does not say how fast its clock runs'* ]]
	run -1 folded --symfs symfs --weight time
	[[ $output == *'no time was measured'* ]]
}

@test "where a trace cannot be followed, the timeline is of the samples" {
	scenario <<-'EOF'
		program /bin/app stored=nowhere
		code    main:: nop; syscall
		trace   psb+ tsc=1000; tip.pge main; tip.pgd
		at      1100 sample main; 1200 sample main; 1300 sample main; 9000 sample main
	EOF
	diff <(slices --symfs symfs) - <<-'EOF'
		app 1100 1400 sampled [app]
		app 9000 9100 sampled [app]
	EOF
}
