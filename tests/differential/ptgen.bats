# The generator's truth is what other tests expect, so perf and libipt have to agree with it.
# bats file_tags=slow
load ../cli/common

CASES=$BUILD/cases

verify() {
	"$ROOT/tests/ptgen/verify.py" "$@"
}

# records CASE: the task and mmap records, as perf reads them
records() {
	perf --buildid-dir cache script -i "$CASES/$1/perf.data" --no-itrace \
		--show-task-events --show-mmap-events | grep -o 'PERF_RECORD.*'
}

# callers CASE: a line per checkpoint, up to main
callers() {
	jq -r '.callers | .[:(index("main") // length) + 1] | map(. // "?") | join(" ")' \
		"$CASES/$1/stacks.jsonl"
}

@test "libipt decodes the true instructions from each kind of stream" {
	verify --libipt "$BUILD/tests/ptgen/iptlist" \
		"$CASES"/{multi,noretcomp,dense,per-thread,overflow,kernel-damaged,kernel-cyc}
}

@test "perf agrees on real threads, fork, exec and dlclose" {
	verify "$CASES"/{real-threads,fork-exec,dlclose}
}

@test "perf agrees on them with the kernel traced" {
	verify "$CASES"/kernel-{real-threads,fork-exec,dlclose}
}

@test "a truth that is off by one instruction does not verify" {
	cp -r "$CASES/unwinding" case
	jq '.cpus."0".tids."4001" += 1' "$CASES/unwinding/truth.json" >case/truth.json
	run -1 verify case
	[[ $output == *"cpu 0 tids"* ]]
}

@test "each library takes the place of the one that was unloaded" {
	records dlclose | sed -n 's|.*\[\(0x[0-9a-f]*\)(.*/programs/lib.*|\1|p' >starts
	[[ $(wc -l <starts) == 3 && $(sort -u starts | wc -l) == 1 ]]
}

@test "a parent that waits outlives its children" {
	run -0 records fork-exec
	[[ $(grep -c 'FORK(400[23]:400[23]):(4001:4001)' <<<"$output") == 2 ]]
	[[ $output == *"COMM exec: echo:4003/4003"* && ${lines[-1]} == *"EXIT(4001:4001)"* ]]
}

@test "a run starts when perf sees the trace begin, to within the timing interval" {
	local case=$CASES/fork-exec

	perf --buildid-dir cache script -i "$case/perf.data" --symfs "$case/symfs" --itrace=b \
		--ns -F tid,time,flags |
		awk '/tr strt/ { print "[" $1 "," substr($2, 1, length($2) - 1) "]" }' >begins
	jq -e --slurpfile begins begins '(.timing_interval_ns * 1e-9) as $interval
		| [.cpus[].runs[]] | length > 5 and all(. as $run | $begins | any(.[0] == $run.tid
			and (.[1] - ($run.start | tonumber) | fabs) < $interval))' "$case/truth.json"
}

@test "the time of a task is that of its runs when nothing is left untraced" {
	jq -e '. as $truth | .tids | to_entries | all((.key | tonumber) as $tid
		| [$truth.cpus[].runs[] | select(.tid == $tid)
			| (.end | tonumber) - (.start | tonumber)]
		| (add * 1e9) as $runs | $truth.tids[$tid | tostring].dso_ns | add / $runs
		| . > 0.999 and . < 1.001)' "$CASES/kernel/truth.json"
}

@test "the offsets of the damage point at a bad packet and at the next PSB" {
	local case=$CASES/kernel-damaged offset psb

	jq -r '.damage[] | "\(.offset) \(.next_psb)"' "$case/truth.json" >spots
	[[ -s spots ]]
	LC_ALL=C grep -obUaP '(\x02\x82){8}' "$case/raw/cpu1.pt" | cut -d: -f1 >psbs
	# Damage after the last PSB lasts to the end of the stream.
	stat -c %s "$case/raw/cpu1.pt" >>psbs
	while read -r offset psb; do
		[[ $(od -An -tx1 -j "$offset" -N2 "$case/raw/cpu1.pt") == " 02 00" ]]
		[[ $(awk -v from="$offset" '$1 > from { print; exit }' psbs) == "$psb" ]]
	done <spots
}

@test "the LBR that perf reads holds the innermost true calls" {
	verify "$CASES"/lbr{16,32}
}

@test "true stacks follow longjmp, a signal handler and coroutines" {
	# The handler's caller is inside libc, which may or may not have a name for it.
	diff - <(callers unwinding | sed 's/on_signal .* take_signal/on_signal take_signal/') <<-END
		dive dive dive jump_out main
		jump_out main
		on_signal take_signal main
		take_signal main
		resume switch_stacks main
		yield generate
		generate
		resume switch_stacks main
		main
	END
}

@test "true stacks follow a C++ exception" {
	diff - <(callers exceptions) <<-END
		throw_number clean_up catch_number main
		clean_up catch_number main
		catch_number main
		main
	END
}

@test "perf agrees on the demo recording" {
	verify "$ROOT/testdata/demo"
}

@test "perf finds each generated function through the jitdump, also at a reused address" {
	cp -r "$CASES/jit/symfs" .
	# perf inject has no --symfs, so the dump gets a relative path of the same length.
	LC_ALL=C sed 's|/jit/jit-|dump/jit-|' "$CASES/jit/perf.data" >perf.data
	ln -s symfs/jit dump
	ln -s jit symfs/dump
	perf --buildid-dir "$PWD/cache" inject --jit -i perf.data -o injected.data
	perf --buildid-dir cache script -i injected.data --symfs symfs --itrace=i1i -F ip,sym,dso |
		awk '/jitted/ { print $2 }' | uniq -c >counts
	# (NOPs + 2) * turns + 1, as in jit.c
	diff -w - counts <<-END
		10001 first
		15001 second
		40001 third
	END
	jq -e '.tids."4001".dsos."/jit/jit-4001.dump" == 65003' "$CASES/jit/truth.json"
}
