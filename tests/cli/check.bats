#!/usr/bin/env bats
# ptdecode check, --strict, and the ways in which a recording goes wrong on its way to a reader.
# shellcheck disable=SC2154
load common

# traced PREAMBLE [PACKETS]
traced() {
	scenario <<-EOF
		$1
		code    main:: nop;  test: jz main;  done: syscall
		trace   psb+; tip.pge main; tnt TTN; tip.pgd; ${2:-pad}
	EOF
}

# compile [EXTRA_SOURCE]: an `app` that spends its time in hot()
compile() {
	cc -O1 -Wl,--build-id -o app -x c - <<-EOF
		${1:-}
		#include <time.h>
		__attribute__((noinline)) void hot(void) { for (volatile int i = 0; i < 1000000; i++); }
		int main(int count, char **words) { do hot(); while (clock() < (count > 1 ? 9 : 0.05) * CLOCKS_PER_SEC); }
	EOF
}

# The times of files are coarse, so it waits until what follows is clearly later.
record() {
	perf --buildid-dir "$PWD/ids" record -q -N --no-bpf-event -e cpu-clock:u -c 100000 "$@" &&
		sleep 0.05
}

# verdict STATUS FILTER OPTION...: check exits with STATUS, and its JSON satisfies FILTER
verdict() {
	run "-$1" --separate-stderr ptdecode check --json "${@:3}"
	jq -e "def failed: [.checks[] | select(.passed | not).name];
		def app: first(.binaries[] | select(.dso | endswith(\"/app\")));
		def says(text): any(.problems[]; test(text)); $2" <<<"$output"
}

@test "a sound recording passes, with its binaries and where they are" {
	traced ''
	run -0 --separate-stderr ptdecode check --symfs symfs
	[[ $output == *'found  /bin/app, in symfs/bin/app'*'PASS perf.data'* && -z $stderr ]]
	verdict 0 '.schema == "ptdecode.check/1" and .passed and .problems == []' --symfs symfs --strict
}

@test "a trace whose binaries are absent has no result, and the binary is named" {
	traced 'program /bin/app stored=nowhere'
	run -1 ptdecode report --symfs symfs
	[[ $output == *'no code for /bin/app (build-id '*'no instruction of the trace could be decoded'* ]]
	verdict 3 'failed == ["content", "decoded", "binaries"] and app.state == "missing" and
		any(app.places[]; .path == "symfs/bin/app") and says("--symfs or --binary")' --symfs symfs
	run -3 ptdecode check --symfs symfs
	[[ $output == *'looked at symfs/bin/app: not there'* ]]
}

@test "a removed or rebuilt binary is named, and a symfs that does not exist is refused" {
	compile
	record ./app
	verdict 0 'app.state == "found"' --dsos app
	compile 'int another(void) { return 1; }'
	run -0 --separate-stderr ptdecode report --dsos app
	[[ $stderr == *'app is a different build'* && $output != *hot* ]]
	run -3 ptdecode report --dsos app --strict
	verdict 3 'failed == ["binaries"] and app.state == "different"' --dsos app
	rm app
	run -0 --separate-stderr ptdecode report --dsos app
	[[ $stderr == *"no symbols for $PWD/app"*--symfs* ]]
	verdict 3 'app.state == "missing"' --dsos app
	run -2 ptdecode check --symfs nowhere
}

@test "without build-ids, a binary that was rebuilt since is still noticed" {
	compile
	record -z -o packed.data ./app
	record -o - ./app >piped.data
	for file in packed.data piped.data; do
		verdict 0 'app.state == "unverifiable" and says("--buildid-mmap")' --dsos app $file
	done
	compile 'int never_ran(int x) { return x * x; }'
	for file in packed.data piped.data; do
		run -0 --separate-stderr ptdecode report $file
		[[ $stderr == *"$PWD/app is probably not what ran, as it was changed after"* ]]
		run -3 ptdecode report --strict --dsos app $file
		verdict 3 'app.state == "different" and app.misfit == "newer"' --dsos app $file
	done
}

@test "without build-ids, a copy must fit what was mapped" {
	for layout in separate-code noseparate-code; do
		cc() { command cc "-Wl,-z,$layout" "$@"; }
		compile
		record -z ./app
		mkdir -p copy
		mv app copy
		verdict 0 'app.state == "unverifiable" and all(.binaries[]; .misfit == null)' --binary copy --dsos app,libc.so.6
		compile '__asm__(".text; .fill 65536, 1, 0x90");'
		mv app copy
		verdict 3 'app.misfit == "mapping" and says("another size or offset")' --binary copy --dsos app
	done
}

@test "without build-ids, a trace that does not fit the code blames the binary" {
	traced 'set build-ids=none'
	verdict 0 'app.state == "unverifiable"' --symfs symfs
	traced 'set build-ids=none' 'psb+; tip.pge test; tip done'
	verdict 3 'app.state == "different" and app.misfit == "trace"' --symfs symfs --min-decoded 0
	traced '' 'psb+; tip.pge test; tip done'
	verdict 0 'app.state == "found"' --symfs symfs --min-decoded 0
}

@test "a recorder that was killed leaves its samples, as a partial result" {
	compile
	perf --buildid-dir "$PWD/ids" record -q -N -m 2 -e cpu-clock:u -c 100000 \
		sh -c 'echo $$ >pid; exec ./app long' 3>&- &
	for _ in {1..3000}; do
		[[ -s perf.data ]] && (($(stat -c %s perf.data) > 40000)) && break
		sleep 0.02
	done
	kill -KILL $! "$(<pid)"
	run -0 --separate-stderr ptdecode report
	[[ $output == *'(partial file)'*hot* && $stderr == *'the result is partial'* ]]
	run -3 ptdecode report --strict --dsos app
	verdict 3 'failed == ["losses"] and .quality.partial_file' --dsos app
}

@test "a file that was cut short gives what it has, as a partial result" {
	compile
	record -o plain.data ./app
	record -z -m 2 -o packed.data ./app
	record -o - ./app >piped.data
	for file in plain.data packed.data piped.data; do
		end=$(ptdecode dump $file | awk '/^[0-9a-f]+ +(SAMPLE|COMPRESSED)/ { at = $1 } END { print at }')
		[[ $file != packed.data ]] || end=$(od -An -j40 -N16 -tu8 $file | awk '{ printf "%x", $1 + $2 * 3 / 4 }')
		head -c $((0x$end - 101)) $file >cut.data
		run -0 --separate-stderr ptdecode report cut.data
		[[ $output == *hot* && $stderr == *'cut.data: the result is partial'* ]]
		verdict 3 'failed == ["losses"]' --dsos app cut.data
	done
	head -c 120000 "$BUILD/cases/multi/perf.data" >cut.data
	run -0 ptdecode report --symfs "$BUILD/cases/multi/symfs" cut.data
	verdict 3 '.quality.partial_file and .quality.decoded_bytes > 90000' --symfs "$BUILD/cases/multi/symfs" cut.data
	head -c 50 plain.data >cut.data
	verdict 1 '.error | test("cut.data")' cut.data
}

@test "the limits on losses and on the decoded share" {
	traced '' '(tip.pge main; ovf;)*3'
	verdict 3 'failed == ["losses"] and says("3 gaps where the processor dropped")' --symfs symfs --max-gaps 2
	verdict 0 .passed --symfs symfs --max-gaps 3
	verdict 3 'failed == ["strict"]' --symfs symfs --max-gaps 3 --strict
	traced '' 'bytes 02 ff; (tnt T;)*100'
	verdict 3 'failed == ["decoded"]' --symfs symfs
	verdict 0 .passed --symfs symfs --min-decoded 10%
}

@test "stacks that are cut short are counted, and can fail" {
	compile
	record --call-graph dwarf,8 ./app
	verdict 0 '.quality.stacks.cut_short > 0 and says("cut short")' --dsos app
	verdict 3 'failed == ["stacks"]' --dsos app --max-cut-stacks 50
}

@test "--strict fails every command that decodes on a gap, and keeps its output" {
	commands=(report 'report --tree' script 'script --json' 'annotate --symbols main' latency
		'export --format bolt' 'diff --allow-gaps perf.data perf.data')
	for gap in '' 'ovf; tip.pge done'; do
		scenario <<-EOF
			code    main:: call f;  done: syscall;  f:: ret
			trace   psb+ tsc=100; tip.pge main; tsc 200; tnt T; tsc 300; tip.pgd; ${gap:-pad}
		EOF
		for command in "${commands[@]}"; do
			echo "$command"
			rm -f result
			# shellcheck disable=SC2086
			run "-$((${#gap} ? 3 : 0))" ptdecode $command --symfs symfs --strict -o result
			[[ -s result ]]
		done
	done
	run -2 ptdecode info --strict
}

@test "--strict fails mem on a lost sample and on a missing binary" {
	build_app
	loads() {
		sampled <<-EOF
			cpuid GenuineIntel,6,85,4
			event loads config=0x1cd config1=30 precise=2 fields=addr,data_src
			$APP_MAPS
			sample data_src=0x229080144 ip=0x401000 addr=0x402100
			${1:-}
		EOF
	}
	loads
	run -0 ptdecode mem --strict --sort symbol
	loads 'lost 3'
	run -3 ptdecode mem --strict --sort symbol
	[[ $output == *first* ]]
	loads
	rm app
	run -3 ptdecode mem --strict --sort symbol
}

@test "a bundle has the verdict of its recording, and pack --strict fails on a lack" {
	traced ''
	run -3 ptdecode pack --strict -o lacking.tar.zst
	run -0 ptdecode pack --strict --symfs symfs -o whole.tar.zst
	rm -r symfs perf.data
	verdict 0 'app.state == "found" and (app.file | startswith("whole.tar.zst/"))' whole.tar.zst
	verdict 3 'app.state == "missing"' lacking.tar.zst
	run -3 ptdecode check --json .
	[[ $(jq -cs 'map(.passed)' <<<"$output") == '[false,true]' ]]
}

@test "a bundle remembers that a binary was rebuilt before it was packed" {
	compile
	record -z ./app
	mkdir original
	mv app original
	compile 'int never_ran(int x) { return x * x; }'
	run -0 ptdecode pack -o first
	[[ $output == *"$PWD/app is probably not what ran"* ]]
	run -3 ptdecode pack --strict first -o second
	for bundle in first second; do
		verdict 3 'app.misfit == "newer"' --dsos app $bundle
		verdict 0 'app.file == "original/app"' --dsos app --binary original $bundle
	done
}

@test "JUnit has a suite for each file, whatever it is called" {
	traced '' 'tip.pge main; ovf'
	cp perf.data $'<a&"b\1\xff>.data'
	run -1 ptdecode check --symfs symfs --junit junit.xml ./\<*.data absent.data
	python3 - <<-'EOF'
		from xml.etree import ElementTree
		lossy, absent = ElementTree.parse("junit.xml").getroot()
		assert lossy.get("name") == './<a&"b\\x01\\xff>.data' and lossy.get("failures") == "1"
		assert "1 overflow" in lossy.find("testcase[@name='losses']/failure").get("message")
		assert "No such file" in absent.find("testcase/error").get("message")
	EOF
	run -1 ptdecode check --symfs symfs --junit nowhere/junit.xml
}

@test "a filter that matches nothing fails the check" {
	traced ''
	verdict 3 'failed == ["content"]' --symfs symfs --dsos typo
	verdict 0 .passed --symfs symfs --dsos app
}

@test "a recording is never written over" {
	traced ''
	cp perf.data before
	run -2 ptdecode check --symfs symfs --junit perf.data before
	run -2 ptdecode check --symfs symfs --junit run.tar.zst
	run -2 ptdecode check --symfs symfs --junit - --json
	run -2 ptdecode report --symfs symfs -o perf.data
	run -2 ptdecode pack --symfs symfs -o perf.data
	cmp perf.data before
}

@test "the verdicts on several files are counted, and an unreadable one has not passed" {
	traced ''
	run -1 --separate-stderr ptdecode check --symfs symfs absent perf.data perf.data
	[[ ${lines[-1]} == '3 files: 2 passed, 0 failed, 1 unreadable' ]]
	verdict 1 '.passed == false' absent
}

@test "a verdict is in colour on a terminal, though another process words it" {
	traced ''
	NO_COLOR='' run -0 python3 "$ROOT/tests/cli/on-terminal.py" ptdecode check --no-pager --symfs symfs
	[[ $output == *$'\e[32mPASS perf.data\e[0m'* ]]
}
