#!/usr/bin/env bats
# What the commands print as JSON is what the schemas describe, and no more.
# bats file_tags=slow
load common
load schemas

DEMO=$ROOT/testdata/demo/bundle-1.tar.zst

# The commands that take any recording.
collect_general() {
	collect info info "$1"
	collect dump dump "$1"
	collect report report --sort comm,pid,tid,cpu,dso,symbol,srcline "$@"
	collect script script "$@"
	collect tree report --tree "$@"
}

@test "every format has a schema" {
	while read -r format; do
		ls "$ROOT/man/schemas/$format.json"
	done < <(grep -rhoP 'ptdecode\.\K[a-z]+(?=/1)' "$ROOT/cmd")
	diff <(grep -oP '^\| \K[a-z]+' "$ROOT/man/ptdecode-json.7.md" | sort) \
		<(basename -s .json "$ROOT"/man/schemas/*.json | grep -vx common)
}

@test "a schema takes new members as installed, but here refuses those and retyped ones" {
	collect report report "$DEMO"
	jq -c '.events[0].rows[0].novel = 1' output >report.jsonl
	jsonschema --base-uri "file://$ROOT/man/schemas/" -i report.jsonl "$ROOT/man/schemas/report.json"
	run -1 all_valid
	[[ $output == *novel* ]]
	jq -c '.quality.trace_bytes |= tostring' output >report.jsonl
	run -1 all_valid
	[[ $output == *trace_bytes* ]]
}

@test "the formats for a trace" {
	collect info info "$DEMO"
	collect report report --children "$DEMO"
	collect report report --inline "$DEMO"
	collect tree report --callers _start "$DEMO"
	collect annotate annotate "$DEMO"
	collect latency latency "$DEMO"
	collect latency latency -S "$(jq -r '.functions[0].symbol' output)" "$DEMO"
	collect script script --itrace=i100usgl -F +srcline,+insn "$DEMO"
	ptdecode report --shard 1/1 "$DEMO" | tee shard >>report.jsonl
	collect report merge shard
	collect check check "$DEMO" absent
	collect report report "$DEMO" absent
	collect tree report --tree "$DEMO" absent
	collect tree report --tree --weight elapsed "$DEMO"
	collect report report --children --weight elapsed "$DEMO"
	collect branches report -b absent absent
	collect diff diff --fail-above 1% --fail-symbol-above 1% "$DEMO" "$DEMO"
	all_valid
}

@test "the formats for a trace with gaps, rare packets and a missing binary" {
	scenario <<-EOF
		program /bin/app
		code    main:: nop; again: jnz again; syscall
		program /bin/lost at=0x800000 stored=nowhere
		code    other:: nop; syscall
		task    app app tid=100
		task    lost lost tid=200
		cpu     0 app
		trace   psb+ tsc=1000; cbr 20; tip.pge main; tnt TT; ovf; tip.pge again; tnt N; tip.pgd
		cpu     1 lost
		trace   psb+ tsc=3000; tip.pge other; tip.pgd
	EOF
	collect_general perf.data --symfs symfs
	head -c 1500 perf.data >short
	collect info info short
	collect dump dump short
	all_valid
}

@test "the formats for samples" {
	build_app
	sampled <<-EOF
		cpuid GenuineIntel,6,85,4
		event loads config=0x1cd config1=30 precise=2 fields=addr,data_src,cpu,phys,weights,branches
		$APP_MAPS
		sample data_src=0x229080144 ip=0x401000 addr=0x402100 tid=7 cpu=0 branches=0x401010:0x401100:0x42
		sample data_src=0x629800842 ip=0x401100 addr=0x402108 tid=8 cpu=1 weights=90 phys=0x9000
	EOF
	collect_general perf.data
	collect mem mem
	collect mem mem --sort op,level,data,line,symbol,ip,srcline --inline
	collect branches report --branch-stack
	all_valid
}
