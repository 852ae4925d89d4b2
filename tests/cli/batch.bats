#!/usr/bin/env bats
# report and check on many files, and report --csv.
# shellcheck disable=SC2094,SC2154
load common

# traced FILE TURNS [PACKETS]: 2 * TURNS + 1 instructions
traced() {
	scenario <<-EOF
		code    main:: nop;  jz main;  syscall
		trace   psb+; tip.pge main; (tnt T;)*$(($2 - 1)) tnt N; tip.pgd; ${3:-pad}
	EOF
	mv perf.data "$1"
}

@test "each file has its line in the order given, and a bad one stops nothing" {
	traced a.data 2
	traced b.data 3
	echo junk >bad.data
	run -1 --separate-stderr ptdecode report --json --symfs symfs b.data bad.data - absent a.data <a.data
	[[ $(jq -sc 'map(.events[0].total // .file)' <<<"$output") == '[7,"bad.data",5,"absent",5]' ]]
	[[ ${#stderr_lines[@]} == 2 && ${stderr_lines[0]} == 'ptdecode: bad.data'* ]]
	jq -es 'all(.schema == "ptdecode.report/1") and (.[3].error | test("No such file"))' <<<"$output"
}

@test "a batch prints what separate calls do, for any number of jobs" {
	files=("$BUILD"/cases/{kernel-damaged,lbr16,overflow,jit,multi,dlclose}/perf.data)
	for file in "${files[@]}"; do symfs+=(--symfs "${file%/*}/symfs"); done
	for command in report check; do
		for file in "${files[@]}" "${files[@]}"; do
			env ptdecode $command -q --json "${symfs[@]}" "$file" || (($? == 3))
		done >separate
		for jobs in 1 3; do
			env ptdecode $command --json -j$jobs "${symfs[@]}" "${files[@]}" "${files[@]}" >together 2>remarks$jobs || (($? == 3))
			cmp together separate
		done
		cmp remarks1 remarks3
	done
}

@test "the status is the worst, and 1 outranks 3" {
	traced good.data 2
	traced lossy.data 2 'tip.pge main; ovf'
	: >empty.data
	for command in check 'report --strict'; do
		read -ra words <<<"$command --symfs symfs"
		run -0 ptdecode "${words[@]}" good.data good.data
		run -3 ptdecode "${words[@]}" lossy.data good.data
		run -1 ptdecode "${words[@]}" empty.data lossy.data good.data
		run -1 ptdecode "${words[@]}" lossy.data empty.data
	done
}

@test "a folder stands for the recordings below it" {
	mkdir -p all/{deep,whole,.hidden} none
	traced all/10.data 2
	for name in 9.data deep/unnamed whole/data perf.data.old .hidden/a.data; do cp all/10.data all/$name; done
	echo notes >all/README
	ln -s .. all/deep/loop
	run -0 ptdecode report --json --symfs symfs all/
	[[ $(jq -r .file <<<"$output" | xargs) == 'all/9.data all/10.data all/deep/unnamed all/whole' ]]
	run -1 ptdecode check none
}

@test "a full disk ends a batch" {
	traced a.data 2
	run -1 ptdecode report --symfs symfs -o /dev/full a.data{,,,,,,,,,,,,,,,,,,,}
	[[ $output == *'cannot write to /dev/full'* ]]
}

@test "CSV has one header, a line for each row or failure, and no formulas" {
	traced '=1+1;@"x",y.data' 2
	run -1 ptdecode report --csv --symfs symfs -o out.csv ./=*.data =*.data absent
	python3 - <<-'EOF'
		import csv
		first, second, failure = csv.DictReader(open("out.csv"), strict=True)
		assert (first["dso"], first["symbol"], first["self"], first["complete"]) == ("/bin/app", "main", "5", "true")
		assert second["file"] == "'=1+1;'@\"x\",y.data" and second["error"] == ""
		assert failure["self"] == "" and "No such file" in failure["error"] and None not in failure
	EOF
	run -2 ptdecode report --csv --json
}

@test "in a folder, what is named or packed like a recording gets a verdict, and nothing else" {
	mkdir -p runs/threads.data
	traced runs/perf.data.2027010206001 2
	cd runs
	: >perf.data.2027010206002
	head -c 5000 /dev/zero >perf.data.host
	echo 'version https://git-lfs.github.com/spec/v1' | tee perf.data.2027010206004 >lfs.zip
	xz -c perf.data.2027010206001 | tee old.data.xz >unnamed
	ln -s gone link.data
	: >threads.data/data.0
	: >perf.data.log
	echo notes | tee perf.data.txt perf.data.sha256 | gzip >notes.gz
	tar -caf perf.data.tar.bz2 -C .. symfs
	run -1 --separate-stderr ptdecode check --json --symfs ../symfs .
	diff <(jq -r '"\(.passed) \(.file)"' <<<"$output") - <<-EOF
		false ./lfs.zip
		false ./link.data
		true ./old.data.xz
		true ./perf.data.2027010206001
		false ./perf.data.2027010206002
		false ./perf.data.2027010206004
		false ./perf.data.host
		false ./threads.data
		true ./unnamed
	EOF
}

# bats test_tags=no-sanitizer
@test "a recording that runs out of memory does not end a batch" {
	traced a.data 2
	"$ROOT/tests/faults/excess.py" names 1000000 >greedy.data
	run -1 sh -c 'ulimit -d 40000 && exec "$@"' - \
		ptdecode check -j2 --symfs symfs --json -o out --junit out.xml a.data greedy.data a.data a.data
	[[ $output == 'ptdecode: greedy.data: out of memory'* && ${#lines[@]} == 1 ]]
	json_is .passed $'true\nfalse\ntrue\ntrue' <out
	[[ $(grep -c '<testsuite ' out.xml) == 4 ]]
}

@test "a recording whose process is killed does not end a batch" {
	traced a.data 2
	mkfifo slow.data
	env ptdecode report --json --symfs symfs a.data slow.data a.data >out 2>err &
	# This returns once the worker is reading it.
	exec 7>slow.data
	kill -KILL "$(pgrep -P $!)"
	exec 7>&-
	wait $! || [[ $? == 1 ]]
	json_is '.events[0].total' $'5\nnull\n5' <out
	[[ $(<err) == 'ptdecode: slow.data: decoding was ended by a signal (Killed)'* ]]
}

@test "a binary that is cut while it is mapped does not end a batch" {
	traced a.data 2
	cp -r "$BUILD/cases/single"/{perf.data,symfs} .
	mkfifo slow.data
	env ptdecode report -q -j1 --json --symfs symfs perf.data slow.data a.data >out 2>err &
	exec 7>slow.data
	find symfs -name 'libsqlite*' -exec truncate -s 0 {} +
	cat perf.data >&7
	exec 7>&-
	wait $! || [[ $? == 1 ]]
	[[ $(jq -s '.[2].events[0].total' out) == 5 ]]
	grep 'slow.data: .*libsqlite.*was cut short while it was being read' err
}
