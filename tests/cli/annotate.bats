#!/usr/bin/env bats
# annotate, and report by source line. The numbers come from the source of programs/counted.c.
load common
load counted

setup_file() {
	share_counted gcc -O0
}

# instructions FUNCTION TEXT: those of the line that holds TEXT, as JSON.
instructions() {
	ptdecode annotate --json --symbols "$1" |
		jq ".functions[0].instructions[] | select(.source[0].line == $(line_of "$2"))"
}

@test "each line ran as often as the source says" {
	use_counted
	ptdecode annotate --json --dsos counted --top all >all.json
	jq -e '.schema == "ptdecode.annotate/1" and .counts_from == "pt" and .quality.complete' \
		all.json
	jq -r '[.functions[] | .symbol as $copy | .instructions[] |
		{$copy, line: .source[0].line, count}] |
		group_by(.line)[] | "\(.[0].line) \(group_by(.copy) | map(.[0].count) | add)"' \
		all.json >ours
	stated_counts | grep -vx "$(line_of impossible) 0" >stated
	(($(wc -l <stated) > 5))
	run -1 grep -vxFf ours stated
}

@test "branches say how often they were taken, and indirect calls where they went" {
	use_counted
	[[ $(instructions work 'i % 10' |
		jq -c 'select(has("taken")) | [.count, .taken]') == '[3000,2700]' ]]
	[[ $(instructions work 'sum +=' | jq -c '.targets // empty | map([.symbol, .count])') == \
		'[["twice",2000],["negate",1000]]' ]]
	[[ $(instructions work 'rarely(i)' | jq -r '.target.symbol // empty') == rarely ]]
}

@test "the text shows source, branches, targets and what never ran" {
	use_counted
	run -0 ptdecode annotate --symbols work
	[[ $output == *"entered once; 1 of its "*" instructions never ran"* ]]
	[[ $output == *"counted.c:$(line_of 'i % 10')  if (i % 10 == 0)"* ]]
	[[ $output == *"counted.c:$(line_of 'sink * 31') (stir, inlined)  sink = "* ]]
	[[ $output == *'taken 2,700 (90.00%)'* && $output == *'always taken'* ]]
	[[ $output == *'2,000  66.67% to twice'*'1,000  33.33% to negate'* ]]
	grep -E '^ +- .*callq +0x[0-9a-f]+ <never_called>$' <<<"$output"
	run -0 ptdecode annotate --symbols work --no-source
	[[ $output != *counted.c* ]]
}

@test "without a name it shows the function that report puts first" {
	use_counted
	[[ $(ptdecode annotate --json | jq -c '[.functions[] | .symbol, .self]') == \
		"$(ptdecode report --json | jq -c '.events[0].rows[0] | [.symbol, .self]')" ]]
}

@test "a name that leads nowhere is explained" {
	use_counted
	run -1 ptdecode annotate --symbols negat3
	[[ $output == *"no function is named 'negat3'; did you mean 'negate'"* ]]
	run -1 ptdecode annotate --symbols R_CALLED
	[[ $output == *"'never_called'"* ]]
	run -1 ptdecode annotate --symbols never_called
	[[ $output == *"'never_called' of counted was not seen to run"* ]]
	run -0 --separate-stderr ptdecode annotate --symbols twice,thrice
	[[ $output == *'entered 2,000 times'* && $stderr == *"warning: "*"named 'thrice'"* ]]
}

@test "sources that have moved are found under --source-dir" {
	trace_counted gcc -O0 -fdebug-prefix-map="$ROOT=/gone"
	run -0 --separate-stderr ptdecode annotate --symbols twice
	[[ $output != *'2 * value'* &&
		$stderr == *'cannot read /gone/tests/cli/programs/counted.c'* ]]
	run -0 --separate-stderr ptdecode annotate --symbols twice --source-dir "$ROOT/tests"
	[[ $output == *'return 2 * value;'* && -z $stderr ]]
}

@test "a source that is newer than its binary gets a warning, unless its MD5 is the one compiled" {
	for compiler in gcc 'clang -gz'; do
		cp "$COUNTED" app.c
		$compiler -g -o app app.c
		trace_program app
		ptdecode pack --quiet -o app.tar.zst
		mkdir -p kept
		cp app.c kept
		run -0 --separate-stderr ptdecode annotate --symbols twice
		[[ $output == *'return 2 * value;'* && -z $stderr ]]

		touch -d '+1 hour' app.c
		run -0 --separate-stderr ptdecode annotate --symbols twice
		[[ $compiler == gcc && $stderr == *newer* || $compiler != gcc && -z $stderr ]]

		sed -i 1d app.c
		touch -d '+1 hour' app.c
		for recording in perf.data app.tar.zst; do
			run -0 --separate-stderr ptdecode annotate --symbols twice "$recording"
			[[ $stderr == *"warning: source file $PWD/app.c is newer than $PWD/app,"* ]]
		done
		touch -r app kept/app.c
		run -0 --separate-stderr ptdecode annotate --symbols twice --source-dir kept
		[[ $output == *'return 2 * value;'* && -z $stderr ]]
		rm app.tar.zst
	done
}

@test "a jump into the middle of an instruction lists both readings" {
	scenario <<-'END'
		code start:: jz inner; .byte 0xf0; inner: incl (%rax); jnz start; syscall
		trace psb+; tip.pge start; tnt TTNTTN; tip.pgd
	END
	[[ $(ptdecode annotate --json --symfs symfs | jq -c '[.functions[0].instructions[:4][] |
		[.bytes[:2], .count]]') == '[["74",3],["f0",1],["ff",2],["75",3]]' ]]
}

@test "a loop at the start of a function does not count as entering it" {
	scenario <<-'END'
		code start:: dec %ecx; jnz start; syscall
		trace psb+; tip.pge start; tnt TTTN; tip.pgd
	END
	ptdecode annotate --json --symfs symfs |
		jq -e '.functions[0] | .entered == 1 and .instructions[0].count == 4'
}

@test "report counts instructions by line, and inlined functions apart" {
	use_counted
	per_call=$(instructions twice '2 * value' | jq -s length)
	ptdecode report --json --sort srcline >lines.json
	jq -e --arg line "$COUNTED:$(line_of '2 * value')" \
		"[.events[0].rows[] | select(.srcline == \$line).self] == [2000 * $per_call]" \
			lines.json
	[[ $(jq '.events[0].total' lines.json) == $(jq .instructions \
		"$BATS_FILE_TMPDIR/truth.json") ]]

	ptdecode report --json --inline --symbols stir >stir.json
	jq -e '.events[0].rows | length == 1 and (.[0] | .symbol == "stir" and .inlined and
		.calls == 0 and .self > 0 and .self % 3300 == 0)' stir.json
	ptdecode report --json --inline --symbols rarely |
		jq -e '[.events[0].rows[] | [.symbol, .calls]] | sort ==
			[["rarely", 300], ["stir", 0]]'
	ptdecode report --inline --sort symbol,srcline |
		grep -E " stir \(inlined\) +counted.c:$(line_of 'sink * 31')$"
}

@test "report says so if no code has lines" {
	cd "$BUILD/cases/multi"
	run -0 --separate-stderr ptdecode report --sort srcline --dsos sort --symfs symfs
	[[ $output == *'100.00%'*'[unknown]'* && $stderr == *'none of the code has source lines'* ]]
}

@test "the targets of an indirect jump add up to its runs" {
	cd "$BUILD/cases/single"
	ptdecode annotate --json --symbols sqlite3VdbeExec --symfs symfs | jq -e '
		[.functions[0].instructions[] |
			select(.count > 0 and (.text | test("jmpq? [*]")))] |
		any(.targets | length > 20) and all(.count == ([.targets[].count] | add))'
}

@test "the results are the same however the work is split" {
	cd "$BUILD/cases/kernel-real-threads"
	for command in 'annotate --top all --json' 'export --format bolt' 'export --format lcov' \
		'report --json --inline --sort tid,symbol,srcline'; do
		read -ra words <<<"$command --quiet --symfs symfs"
		ptdecode "${words[@]}" -j1 >"$BATS_TEST_TMPDIR/first"
		ptdecode "${words[@]}" -j3 --chunk-size 1 | cmp - "$BATS_TEST_TMPDIR/first"
	done
}
