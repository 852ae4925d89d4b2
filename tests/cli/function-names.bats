#!/usr/bin/env bats
# Functions as people name them and read them. The counts are those in programs/names.cc.
load common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	g++ -O2 -g -fno-optimize-sibling-calls -o names "$ROOT/tests/cli/programs/names.cc"
	qemu-x86_64 -cpu max -plugin "$BUILD/tests/ptgen/ptlog.so,out=run.log" "$PWD/names"
	ASAN_OPTIONS=detect_leaks=0 "$BUILD/tests/ptgen/ptgen" --out . run.log
}

traced() {
	ptdecode "$@" "$BATS_FILE_TMPDIR/perf.data"
}

# calls_are COUNT NAMES: how often what --symbols selects in the program was called
calls_are() {
	traced report --dsos names --symbols "$2" --json | json_is '.events[0].calls' "$1"
}

# The names of a table, whose other columns end with that of the binary.
names_shown() {
	traced "$@" | sed -n 's/^.*  names  *//p'
}

narrow() {
	COLUMNS=${WIDTH:-80} NO_COLOR=1 PAGER='' python3 "$ROOT/tests/cli/on-terminal.py" ptdecode "$@" -q \
		"$BATS_FILE_TMPDIR/perf.data" | tr -d '\r' | sed -n '/ Share /,$p'
}

@test "an exact name selects its overloads and clones, and nothing in another scope" {
	calls_are 3 parse
	calls_are 1 'parse( int )'
	calls_are 6 'parse(const char *,int),json::parse'
	nm "$BATS_FILE_TMPDIR/names" | grep 'scale.*constprop'
	calls_are 128 'scale(int)'
}

@test "any other name may lack its scope and template arguments, or be a glob" {
	calls_are 8 'operator*'
	calls_are 16 'Value::operator[]'
	calls_are 96 store
	calls_are 32 'store<int>'
	calls_are 28 'json::*'
	calls_are 7 'pars?'
}

@test "every command that takes a function takes these" {
	traced latency --symbols 'operator[]' --json | json_is '[.functions[].calls]' '[16]'
	traced annotate --symbols 'parse(int)' --json | json_is '.functions | length' 1
	traced report --callers 'operator*' --json | json_is '[.events[0].nodes[:2][].calls]' '[8,8]'
	traced report --callees 'store<int>' --json | json_is '[.events[0].nodes[].calls]' '[32]'
	traced report --inline --symbols stamp --json |
		json_is '[.events[0].rows[].symbol]' '["audit::stamp"]'
	traced script --itrace=c --symbols 'Value::*' -F ip,sym | wc -l | grep -x 0
	traced script --itrace=r --symbols 'Value::*' -F ip,sym | wc -l | grep -x 24
}

@test "rows tell overloads apart whatever the filter, and each name can be given back" {
	names_shown report --top all >shown
	grep -Fx 'parse(char const*, int)' shown
	grep -Fx 'json::parse' shown
	grep -Fx 'store<std::map<std::string, std::vector<std::string>, std::less<std::string>>>' shown
	[[ $(names_shown report --symbols _Z5parsei -j1) == 'parse(int)' ]]
	grep -E 'parse|store|Value' shown | while read -r name; do
		[[ $(names_shown report --symbols "$name") == "$name" ]]
	done
}

@test "free is free, but for script and JSON, which keep perf's name" {
	traced report --symbols free --dsos libc.so.6 | grep ' free$'
	traced report --symbols __libc_free --json >report.json
	json_is '[.events[0].rows[].label]' '["free"]' <report.json
	traced script --itrace=r --symbols free -F ip,sym | awk '{ print $2 }' | sort -u >perfs
	jq -r '.events[0].rows[].symbol' report.json | diff - perfs
}

# shellcheck disable=SC2154 # run sets stderr
@test "a name that selects nothing is reported beside one that does" {
	for command in report latency annotate 'script --itrace=r' 'export --format folded'; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr traced $command --symbols 'left,rihgt,parse(long),abort'
		[[ $stderr == *"no function is named 'rihgt'; did you mean 'right'"* ]]
		[[ $stderr == *"'parse(long)'; did you mean 'parse(int)' or 'parse(char const*, int)'"* ]]
		[[ $stderr == *"'abort' of libc.so.6 was not seen to run"* ]]
		[[ $stderr != *"'left'"* ]]
	done
	run -0 traced report --symbols json::pars
	[[ $output == *"did you mean"*"'json::parse'"* ]]
}

@test "a function's inlined copies are not left out in silence" {
	local warning="'tally' was also inlined, and those copies are left out"
	calls_are 1 tally
	for command in 'report --symbols' 'report --callers' 'latency --symbols' 'annotate --symbols'; do
		# shellcheck disable=SC2086
		run -0 traced $command tally
		[[ $output == *"$warning; add --inline"* ]]
		# shellcheck disable=SC2086
		run -0 traced $command tally --inline
		[[ $output != *"$warning"* ]]
	done
	run -0 traced diff --symbols tally,scale,descend,parse "$BATS_FILE_TMPDIR/perf.data"
	[[ $output == *"$warning; select its callers"* && $output != *"e' was also"* && $output != *"d' was also"* ]]
}

@test "a name that is missing for being inlined or stripped gets that hint beside any near name" {
	run -0 traced report --symbols stamp
	[[ $output == *"'ptdecode report --inline' lists"* ]]
	mkdir -p "root/$BATS_FILE_TMPDIR"
	strip -o "root/$BATS_FILE_TMPDIR/names" "$BATS_FILE_TMPDIR/names"
	ln -s /lib /lib64 /usr root
	run -0 traced report --symfs root --symbols descend
	[[ $output == *'names is stripped, so give its symbols with --binary'* ]]
}

@test "diff says which overload grew" {
	local source=$ROOT/tests/cli/programs/names.cc
	g++ -O2 -g -fno-optimize-sibling-calls -DLONGER -o names "$source"
	qemu-x86_64 -cpu max -plugin "$BUILD/tests/ptgen/ptlog.so,out=run.log" "$PWD/names"
	ASAN_OPTIONS=detect_leaks=0 "$BUILD/tests/ptgen/ptgen" --out . run.log
	traced report --tree --json >old.json
	ptdecode diff --json old.json perf.data | json_is '.events[0].changes[0].text' \
		"\"parse(char const*, int) grew in its own code, at names.cc:$(grep -n '// grows' "$source" | cut -d: -f1)\""
}

@test "a saved report that knows no aliases selects what the other side of a diff does" {
	traced report --tree --json | jq 'del(.. | .label?)' >saved.json
	run -0 --separate-stderr traced diff --symbols __libc_free,rihgt --fail-above 0% saved.json
	[[ $output == *' in both'* && $stderr == *"did you mean 'right'"* ]]
}

@test "a function without a symbol says which one it follows" {
	strip -N _Z5rightv -o names "$BATS_FILE_TMPDIR/names"
	name=$(names_shown report --binary names --top all | grep '^0x.* (after left)$')
	traced report --binary names --symbols "$name" --json | json_is '.events[0].calls' 1
}

@test "recursion is folded in text, and kept in JSON" {
	traced report --callees descend | grep -E ' 301 .* descend \(recursive\)$'
	names_shown report --callees even | diff - <(
		cat <<-'EOF'
			even
			`-odd (recursive)
			`-even (recursive)
			`-work
		EOF
	)
	traced report --callees descend --json | json_is '[.events[0].nodes[].depth] | max' 301
	traced report --callees descend --json --recursion fold |
		json_is '[.events[0].nodes[] | [.calls, .recursive]]' '[[301,true],[1,null]]'
	(($(traced report --callees descend --recursion keep | grep -c 'descend$') > 100))
}

@test "the callers that several lead to are shown once" {
	traced report --callers work >callers
	[[ $(grep -c -e '-_start$' callers) == 1 ]]
	[[ $(grep -c 'main (as above)$' callers) == 2 ]]
	[[ $(grep -c 'both (as above)$' callers) == 1 ]]
	grep 'descend (recursive)$' callers
}

@test "at 80 columns, template arguments go before names and indentation" {
	for view in '' --children --tree '--callees main' '--callers work' '--tree --recursion keep'; do
		# shellcheck disable=SC2086
		narrow report --top all $view >table
		[[ $(wc -L <table) -le 80 ]]
		grep -E '[ -]work$' table
	done
	WIDTH=40 narrow report --children --sort dso | grep ' names$'
	narrow report --callees main --top all | grep -E '[|`]-store<.*<\.\.\.>>$'
}
