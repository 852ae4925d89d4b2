#!/usr/bin/env bats
# Which perf maps and jitdumps are found and believed.
# shellcheck disable=SC2154
# bats file_tags=slow
load common
load trust

setup_file() {
	gcc -O1 -D_GNU_SOURCE "$ROOT/tests/cli/programs/generator.c" -o "$BATS_FILE_TMPDIR/generator"
	export PATH=$BATS_FILE_TMPDIR:$PATH
}

@test "code in a memfd is named by a perf map or a jitdump" {
	pid=$(record generator memfd map)
	is_believed generated --binary "perf-$pid.map"
	record -k mono generator memfd reuse
	is_believed generated,later
}

@test "a map under the pid of another namespace is found by its addresses" {
	pid=$(record generator anonymous map)
	other=$(generator anonymous map)
	mkdir tmp
	mv "perf-$pid.map" tmp/perf-1.map
	mv "perf-$other.map" tmp/perf-2.map
	is_believed generated --symfs . --symfs /
	is_believed generated --binary tmp/perf-1.map
	[[ $(names --binary tmp/perf-2.map) == '[unknown]' ]]
	ptdecode pack -q -o bundle --binary tmp
	is_believed generated bundle
	sed s/generated/rival/ tmp/perf-1.map >tmp/perf-3.map
	is_doubted 'generated [uncertain]' several --binary tmp
}

@test "a map of another process with the same pid is refused" {
	pid=$(record generator anonymous map)
	cp -p "perf-$pid.map" own
	mv "perf-$(generator anonymous map).map" "perf-$pid.map"
	is_doubted '[unknown]' elsewhere --binary "perf-$pid.map"
	cp own "perf-$pid.map"
	touch -d '1 minute ago' "perf-$pid.map"
	is_doubted '[unknown]' older --binary "perf-$pid.map"
	ptdecode pack -q -o bundle --binary "perf-$pid.map"
	is_doubted '[unknown]' older bundle
	touch "perf-$pid.map"
	is_believed generated --binary "perf-$pid.map"
}

@test "a map that turns up in /tmp later is not that of a process with the same addresses" {
	record setarch -R generator anonymous map
	sleep 1.5
	pid=$(cd /tmp && setarch -R generator anonymous map)
	found=$(names && names --symfs /)
	rm "/tmp/perf-$pid.map"
	[[ $found == $'[unknown]\n[unknown]' ]]
}

@test "a recording that was copied slowly does not make its map seem old" {
	pid=$(record generator anonymous map)
	outlast_drift 1.5
	{ head -c 1000 perf.data && sleep 0.5 && tail -c +1001 perf.data; } >slow.data
	is_believed generated --binary "perf-$pid.map" slow.data
}

@test "a forked child's own map comes before its parent's" {
	record generator anonymous fork
	is_believed generated,in_child --binary .
	ptdecode pack -q -o bundle --binary .
	is_believed generated,in_child bundle
	truncate -s -1 "$(grep -l never perf-*.map)"
	[[ $(names --binary .) == 'generated [uncertain]'* ]]
}

@test "a last line that may be cut short is in doubt" {
	pid=$(record generator anonymous map)
	truncate -s -4 "perf-$pid.map"
	is_doubted 'genera [uncertain]' cut --binary "perf-$pid.map"
}

@test "only the addresses that a map names twice are in doubt, and their samples are counted" {
	mkdir tmp
	printf '%s\n' '7000 100 old' '7080 100 new' '7200 10 again' '7200 10 again' >tmp/perf-7.map
	sampled <<-'EOF'
		event cpu-clock type=1
		map //anon start=0x7000 size=0x1000
		sample ip=0x707f times=1
		sample ip=0x7080 times=2 step=0x7f
		sample ip=0x7100 times=4
		sample ip=0x7200 times=8
	EOF
	run -3 --separate-stderr ptdecode report --json --strict --symfs .
	[[ $stderr == *'2 samples: names from ./tmp/perf-7.map are uncertain'*jitdump* ]]
	json_is '[.events[0].rows[] | [.symbol, .samples]]' \
		'[["again",8],["new",4],["new [uncertain]",2],["old",1]]' <<<"$output"
	json_is '.quality.unverified_binaries[] | [.misfit, .samples, .uncertain_samples]' '["reused",15,2]' <<<"$output"
	ptdecode report --strict --symfs . --time 4,
}

@test "a jitdump needs the recording's clock only where it reuses an address" {
	record generator anonymous dump
	is_believed generated
	record generator anonymous reuse
	is_doubted 'later [uncertain]' reused
	record -k mono generator anonymous reuse
	is_believed generated,later
}

@test "a jitdump of another run is refused, or in doubt if it has the same addresses" {
	pid=$(record -k mono generator anonymous dump)
	mkdir other
	mv "jit-$(generator anonymous dump).dump" "other/jit-$pid.dump"
	is_believed generated --binary other
	mv other/* .
	is_doubted '[unknown]' elsewhere
	pid=$(record -k mono setarch -R generator anonymous dump)
	mv "jit-$(setarch -R generator anonymous dump).dump" "jit-$pid.dump"
	is_doubted 'generated [uncertain]' clock
}
