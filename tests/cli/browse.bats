# ptdecode browse, driven in tmux. Its numbers are compared with those of the text commands.
# shellcheck disable=SC2016 # the shell in tmux expands what is quoted here
load common

tmux() {
	command tmux -u -f /dev/null -S ./tmux.socket "$@"
}

teardown() {
	screen || true
	tmux kill-server || true
	finish_test
}

screen() {
	tmux capture-pane -p ${STYLED:+-e}
}

# shows PATTERN [BUSY]: waits until a line of the screen matches, and none has BUSY
shows() {
	local text deadline=$((SECONDS + 60))
	until text=$(screen) && [[ $text != *"${2:-Working}"* ]] && grep -E -- "$1" >/dev/null <<<"$text"; do
		((SECONDS < deadline)) || { echo "never shown: $1" && return 1; }
		sleep 0.01
	done
}

# press KEY... PATTERN
press() {
	tmux send-keys -- "${@:1:$#-1}"
	shows "${!#}"
}

# selects PATTERN: waits until the line at the cursor matches
selects() {
	STYLED=1 shows $'\e\\[7m.*'"$1"
}

# start COLUMNS ROWS: a shell with job control
start() {
	tmux new-session -d -x "$1" -y "$2" env PATH="$PATH" PS1='ready> ' bash --norc --noprofile
	shows '^ready>'
}

# browse ARGUMENTS PATTERN, on a screen that has room for everything
browse() {
	start 160 60
	press "ptdecode browse $1" Enter "$2"
}

demo() {
	ln -s "$ROOT/testdata/demo/bundle-1.tar.zst" demo.tar.zst
	ln -s "$ROOT" sources
	browse 'demo.tar.zst --source-dir sources' insertion_sort
}

# The lines of a table that begin with a number, without the marks of a tree and single-spaced.
rows() {
	sed -nE '/^ *[0-9][0-9.,]*( [mnu]?s)? +[<0-9.]+%/ { s/ [-+] ([^ ])/ \1/; s/[|`][- ]//g; s/ +/ /g; s/^ //; p }'
}

# Has the command for the present view printed, and leaves it in ./printed.
print_command() {
	press P 'Space more'
	screen | grep '^ptdecode ' >printed
	press q '\? keys'
}

# The rows on the screen are all those that the printed command gives.
agrees_with_its_command() {
	print_command
	screen | rows >shown
	[[ -s shown ]]
	bash -o pipefail printed | rows | diff - shown
}

# mouse BUTTON X Y [m]: a press, or with m a release
mouse() {
	tmux send-keys -l "$(printf '\e[<%s;%s;%s%s' "$1" "$2" "$3" "${4:-M}")"
}

@test "browse opens on the rows of report, under its verdict" {
	demo
	ptdecode report demo.tar.zst >expected
	diff <(screen | sed -n 1,2p) <(sed -n 1,2p expected)
	diff <(screen | rows) <(rows <expected)
	press '?' 'flame graph'
	press Escape 'Functions: 2,292,490 instructions'
	press q '^ready> *$'
}

@test "browse narrows, sorts and weighs as the command that it prints" {
	demo
	press w '^Functions.*--weight time'
	agrees_with_its_command
	press w '^Functions.*--weight elapsed'
	agrees_with_its_command
	press w I '^Functions.*s  --inline *$'
	agrees_with_its_command
	press I '^Functions: 2,292,490 instructions *$'
	press t '^Threads'
	agrees_with_its_command
	press Enter '^Functions.*--tid 400'
	agrees_with_its_command
	press s u '^Profile.*--sort cpu'
	press Enter '^Functions.*--tid 400. --cpu'
	press d '^Functions.*--dsos demo'
	agrees_with_its_command
	press q q q q '^Functions: 2,292,490 instructions *$'
	press z 'Busy CPUs'
	press Down m Down Down Enter '^Functions.*--time \+0\.02.*ms,\+0\.07'
	agrees_with_its_command
	press Escape '^Functions: 2,292,490'
	press / S o R t '^/SoRt'
	press Enter ' 1/3$'
	agrees_with_its_command
	press Q '^ptdecode report .* \| grep -iFe SoRt$'
}

@test "browse unfolds callers and callees in place, and shows the whole tree" {
	demo
	press / s w a p Enter c 'in all, by caller'
	press j j e 'sort_both_ways'
	print_command
	grep -e '--callers swap' printed
	bash printed | rows | sed -n 2,6p >expected
	screen | rows | sed -n 3,7p | diff - expected
	press C Escape ' 3/13$'
	press g c 'in all, by caller'
	press c 'in all, with callees'
	diff <(screen | rows | sed -n 3p) <(ptdecode report demo.tar.zst --callees insertion_sort |
		rows | sed -nE '2s/% [0-9.]+%/%/p')
	press T '^Call tree'
	press e e ' 1/[0-9]+$'
	print_command
	bash printed | rows >expected
	screen | rows >shown
	grep -c . shown | grep -E '^1[0-9]$'
	run -1 grep -vxFf expected shown
}

@test "browse shows source and assembly from the hottest line, and follows jumps and calls" {
	demo
	press a '^insertion_sort \(806,107 instructions\)'
	shows 'demo\.c:45 .*swap\(&numbers'
	print_command
	diff <(screen | grep -oE '[-0-9,]+ +40[0-9a-f]{4} ' | tr -s ' ') \
		<(bash printed | grep -oE '[-0-9,]+ +40[0-9a-f]{4} ' | tr -s ' ')
	selects '89,427 +4010a4'
	press / j a e Enter '/jae'
	selects '4010ad .*jae 0x40108f +0\.66% taken'
	tmux send-keys Enter
	selects ' 40108f '
	tmux send-keys Left
	selects ' 4010ad '
	press / s w a p Enter '/swap'
	tmux send-keys n
	selects 'callq 0x401067 <swap>'
	press Enter '^swap \(463,800'
	press Escape '^insertion_sort'
	press s 'Line +demo\.c'
	print_command
	grep -e --source-only printed
	shows '177,672 +45 +swap'
}

@test "browse shows latency with its causes, and leads to the slow call" {
	ln -s "$ROOT/testdata/table/old.tar.zst" .
	browse old.tar.zst find
	press / h a n d l e Enter l '^handle_request \(latency\)'
	print_command
	bash printed >expected
	shows '2,000 +12\.6 us +5 ns +[0-9]+ ns +10 ns +2\.37 us'
	grep -E '2,000 +12\.6 us +- +5 ns +10 ns +2\.37 us' expected
	screen | grep -E '^  1\. .*grow' | cut -c 6- >cause
	grep -Ff cause expected
	press Enter '^Call tree.*--time'
	shows ' grow'
	press q '\(latency\)'
	press a '^(handle_request|grow) \([0-9,]+ instructions'
}

@test "browse draws a flame graph whose widths are the shares" {
	demo
	press f '^Flame graph'
	# 59.67% and 26.49% of 160 columns
	shows '^▏sort_both_ways {80}▏count_primes {30}▏fibonacci'
	press Down Down Right '^26\.49% +607,188.*count_primes'
	press Enter '^▏is_prime *$'
	press Escape '^Flame graph:'
	press / s w a p Enter '20\.23% found'
	shows '^19\.38% +444,180'
	print_command
	bash printed
	grep -c sort_both_ways flame.html
}

@test "browse takes the mouse, and follows a resize" {
	start 160 60
	press "TERM=xterm ptdecode browse $ROOT/testdata/demo/bundle-1.tar.zst" Enter insertion_sort
	mouse 0 60 7
	mouse 0 60 7 m
	shows ' 3/13$'
	mouse 0 60 7
	mouse 0 60 7 m
	shows 'no known callee'
	mouse 65 1 1
	shows ' 6/14$'
	press z 'Busy CPUs'
	mouse 0 1 8
	mouse 0 80 8 m
	shows '^\^{80}─'
	tmux resize-window -x 80 -y 24
	shows '^\^{40}─{40}$'
	press q '^Functions'
	tmux resize-window -x 9 -y 3
	tmux send-keys G '?' q
	tmux resize-window -x 80 -y 24
	shows ' 14/14$'
}

@test "browse switches events, and shows hostile names as text in any locale" {
	mkdir -p symfs/tmp
	printf '1000 10 red\e[31m\a\n1010 10 gr\xc3\xbc\xc3\x9f\n' >symfs/tmp/perf-7.map
	sampled <<-EOF
		event cycles
		event faults
		map //anon start=0x1000 size=0x1000
		sample ip=0x1000 times=3
		sample ip=0x1010
		sample event=1 ip=0x1010 times=2
		lost 5
	EOF
	browse '--symfs symfs' 'red\\x1b\[31m\\x07'
	agrees_with_its_command
	STYLED=1 screen | grep -E $'\e\\[3[0-7]m'
	press Tab '^Functions: 2,000 events.*--event faults'
	shows 'grüß'
	agrees_with_its_command
	press i '^Warning: .*lost'
	press q l 'no .*trace|Intel PT'
	press Q '^ready> *$'
	press 'clear; NO_COLOR=1 LC_ALL=C ptdecode browse --symfs symfs' Enter 'gr\?\?'
	press f '\|gr\?\?'
	STYLED=1 screen >coloured
	run -1 env LC_ALL=C grep -P '\e\[(3[0-8]|4[0-8])|[\x80-\xff]' coloured
}

# bats test_tags=slow
@test "browse shows who waited, although another event than the clock's has their stacks" {
	((EUID == 0)) || skip 'only root can sample switches'
	perf record -q -N -g --switch-events -e cpu-clock -e cs/period=1/ -- \
		sh -c 'seq 2000000 >/dev/null; sleep 0.05'
	browse '--weight elapsed' 'off CPU'
	press / o f f Space C P U Enter c 'in all, by caller'
	print_command
	run -1 grep -e --event printed
}

@test "browse leaves the terminal sound after Ctrl-Z, Ctrl-C, an error, a signal and a file that is cut short" {
	local sound='stty -a | tr -d "\n" | grep -c " icanon.* echo "; echo sound $((++n))'
	is_sound() {
		press "clear; $sound" Enter "^sound $1"
		shows '^1$'
		[[ $(tmux display -p '#{alternate_on}#{mouse_any_flag}#{cursor_flag}') == 001 ]]
	}
	cp -r "$ROOT"/testdata/demo/{perf.data,symfs} .
	browse "--symfs symfs" ' 1/[0-9]+$'
	press C-z 'Stopped'
	is_sound 1
	press fg Enter '^Functions'
	press j ' 2/[0-9]+$'
	press C-c '^ready> *$'
	is_sound 2
	press 'ptdecode browse --callers nothing; echo status $?' Enter '^status 1'
	shows '^ptdecode: '
	is_sound 3
	press "sh -c 'echo \$\$ >pid; exec ptdecode browse --symfs symfs -o commands'" Enter '^Functions'
	kill "$(<pid)"
	shows '^Terminated'
	is_sound 4
	[[ -z $(find . -name '.ptdecode-*') ]]
	press "ptdecode browse --symfs symfs" Enter '^Functions'
	truncate -s 0 perf.data
	press w 'was cut short'
	is_sound 5
}

@test "browse answers keys while it waits for its input, and can be cancelled" {
	mkfifo never
	start 80 24
	tmux send-keys 'ptdecode browse - <>never; echo status $?' Enter
	shows '^Working.*Esc cancels' 'status 0'
	tmux send-keys '?'
	shows 'flame graph' 'status 0'
	press q Escape '^status 0'
	press "ptdecode browse $ROOT/testdata/demo/bundle-1.tar.zst" Enter insertion_sort
	# Both keys are there before the work can end.
	press $'w\003' '^Cancelled'
	press j ' 2/13$'
	shows '^Functions: 2,292,490 instructions *$'
}

@test "browse opens a view on the one that asked for it, although the keys were listed meanwhile" {
	demo
	press 'z?' '^Choose a stretch'
	press Enter '^Functions.* --time '
}

@test "browse leads from a line to its source, from any function to its callers, and from match to match" {
	demo
	press s l '^Functions.*--sort srcline'
	press / i n s e r Enter j ' 2/[0-9]+$'
	selects 'demo\.c:45'
	press a '^insertion_sort \('
	selects ' 4010af '
	press c '^Callers'
	shows sort_both_ways
	press x '^That key does nothing here'
	press f '^Flame graph'
	press / s w a p Enter '^19\.38% +444,180'
	press n '^0\.[0-9]+% .* swap'
	press N '^19\.38% +444,180'
}

@test "browse narrows to a binary without symbols, and tells the methods of a class apart in a few cells" {
	mkdir -p symfs/tmp
	printf '1000 10 storage::Table::get\n1010 10 storage::Table::find\n' >symfs/tmp/perf-7.map
	sampled <<-EOF
		event cycles
		map //anon start=0x1000 size=0x1000
		map /absent/libgone.so start=0x4000 size=0x1000
		sample ip=0x4000 times=50
		sample ip=0x1000 times=2
		sample ip=0x1010 times=2
	EOF
	browse '--symfs symfs' 'libgone'
	press d '^Functions.*--dsos libgone.so'
	press q f '▏(get +▏find|find +▏get)'
}

@test "browse without a terminal says to use report" {
	run -1 ptdecode browse "$ROOT/testdata/demo/bundle-1.tar.zst"
	[[ $output == *"needs a terminal"*"ptdecode report"* ]]
}
