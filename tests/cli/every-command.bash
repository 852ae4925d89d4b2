# For tests that hold for every command: tiny recordings, and a command line for each kind of work.

# For setup_file. The trace has two CPUs, switches and code with source lines.
make_tiny_recordings() {
	cd "$BATS_FILE_TMPDIR" || return
	local main
	install "$ROOT/testdata/demo/symfs/demo" .
	main=$(nm demo | awk '$3 == "_start" { print $1 }')
	qemu-x86_64 -plugin "$BUILD/tests/ptgen/ptlog.so,out=log" "$PWD/demo"
	ASAN_OPTIONS=detect_leaks=0 "$BUILD/tests/ptgen/ptgen" --out . --root "$PWD" --raw \
		--cpus 2 --slice 1 --limit 8000 log log
	mv perf.data trace.data
	sampled <<-EOF
		cpuid GenuineIntel,6,85,4
		event loads config=0x1cd precise=2 fields=addr,data_src,weights,branches
		map /demo start=0x401000 size=0x1000 offset=0x1000
		sample data_src=0x229080144 ip=0x$main addr=0x402100 branches=0x$main:0x401000:0x42 times=3
		sample data_src=0x629800842 ip=0x$main addr=0x402108 tid=8
	EOF
	mv perf.data samples.data
	gzip -k trace.data
	ptdecode pack -q --symfs symfs trace.data -o bundle.tar.zst
	ptdecode report -q --json --symfs symfs trace.data -o saved.json
}

every_command() {
	local trace='--symfs symfs trace.data' samples='--symfs symfs samples.data' format
	cat <<-EOF
		report $trace
		report --weight elapsed --time 10%-60% $trace
		report --json --sort comm,cpu,srcline bundle.tar.zst
		report --callers m?in --symbols ma*,swop $trace
		report --children --binary symfs trace.data.gz
		report --json $trace trace.data
		report --raw-pt raw/cpu0.pt --images raw/images.txt
		report --branch-stack $samples
		script --itrace=i500ige -F +srcline,+disasm $trace
		script --itrace=b $trace
		script --json $samples
		annotate --source-dir $ROOT $trace
		annotate --inline --symbols is_prime --source-only --source-dir $ROOT $trace
		export --format perfetto --inline $trace
		export --format callgrind --own-code $trace
		latency $trace
		latency --symbols is_prime,fill,system_call --by instructions $trace
		latency --symbols is_prime --explain 1 --inline $trace
		tail --source-dir $ROOT $trace
		mem --sort ip,srcline $samples
		mem --json $samples
		diff saved.json $trace
		diff --flamegraph bundle.tar.zst $trace
		merge saved.json saved.json
		info trace.data
		check $trace
		dump trace.data
		pack $trace
	EOF
	for format in flamegraph folded pprof callgrind perfetto chrome lcov bolt llvm autofdo; do
		echo "export --format $format $trace"
	done
}

# for_every_command FUNCTION: calls it with the words of each command line, among the recordings.
for_every_command() {
	local words failed=0
	cd "$BATS_FILE_TMPDIR" || return
	while read -ra words -u 9; do
		"$1" "${words[@]}" || { failed=1 && echo "failed for: ${words[*]}"; }
	done 9< <(every_command)
	return $failed
}
