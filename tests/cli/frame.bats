#!/usr/bin/env bats
# What all commands share: help, usage errors, -o, pipes and terminals.
# shellcheck disable=SC2154 # bats sets $stderr
load common

# Writes trace.pt, which dumps to some 5 MB.
long_trace() {
	python3 -c 'open("trace.pt", "wb").write(b"\x02\x82" * 8 + b"\x06" * 100000)'
}

recording() {
	scenario <<<$'code start: nop\ntrace psb+'
}

on_terminal() {
	python3 "$ROOT/tests/cli/on-terminal.py" "$@"
}

commands() {
	ptdecode --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

@test "every command has help with examples, within 80 columns" {
	[[ $(commands) == *info* ]]
	for command in $(commands); do
		ptdecode help "$command" >help.txt
		# What follows the program of `record` is that program's.
		[[ $command == record ]] || ptdecode "$command" a b --help | cmp - help.txt
		grep -q "^  .*ptdecode $command" help.txt
		(($(wc -L <help.txt) <= 80))
	done
	(($(ptdecode -h | wc -L) <= 80))
}

@test "a command's own options come first in its help" {
	sed -n '/^# OPTIONS/,/^# /p' "$ROOT/man/ptdecode.1.md" | grep -B1 '^: ' |
		grep -v '^: ' | grep -oP '\*\*\K--[a-z-]+' >common
	# The --pid and --output of record are its own.
	for command in $(commands | grep -vx record); do
		# script's --json is its own: it prints lines of samples, and takes no --top.
		ptdecode help "$command" | grep -oP '^  (-., |    )\K--[a-z-]+' | grep -vxe --json |
			awk 'NR == FNR { is[$0]; next } { print ($0 in is ? "common" : "own") }' common - |
			uniq | paste -s | grep -xE '(own\s)?common'
	done
}

@test "the manual has every option that the help shows" {
	for command in $(commands); do
		for option in $(ptdecode help "$command" | grep -oP '^  (-., |    )\K--[a-z-]+'); do
			echo "$command $option"
			cat "$ROOT/man/ptdecode.1.md" "$ROOT/man/ptdecode-$command.1.md" >pages
			grep -qe "$option" pages
		done
	done
}

@test "--version" {
	[[ $(ptdecode --version) =~ ^ptdecode\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "wrong usage is status 2, with a hint on stderr and nothing on stdout" {
	while IFS='|' read -r arguments hint; do
		# shellcheck disable=SC2086
		run -2 --separate-stderr ptdecode $arguments
		[[ -z $output && $stderr == "ptdecode: "*"$hint"* ]]
	done <<-'EOF'
		|no command given
		dmup|did you mean 'dump'?
		help inof|did you mean 'info'?
		perf.data|as in 'ptdecode report perf.data'
		-i perf.data info|the command comes before -i
		info --js|did you mean --json?
		info --raw-pt x|unknown option --raw-pt
		dump --cpu 3-1|not a list of numbers
		dump --raw-pt x --cpu 1|does not apply to a bare trace
	EOF
}

@test "no result is status 1 and one line, which a name cannot break" {
	run -1 --separate-stderr ptdecode info $'no\n\e[31mfile'
	[[ -z $output && $stderr == 'ptdecode: no\x0a\x1b[31mfile: '* && ${#stderr_lines[@]} == 1 ]]
}

@test "-o writes what stdout would get, and keeps an old file's mode and links" {
	recording
	(umask 027 && ptdecode info -o new)
	ptdecode info | cmp - new
	[[ $(stat -c %a new) == 640 ]]
	install -m 604 /dev/null old
	ln -s old link
	ptdecode info -o link
	cmp new old
	[[ -L link && $(stat -c %a old) == 604 ]]
}

@test "-o leaves the old file alone if there is no result" {
	mkdir out
	echo old >out/file
	echo 'this is no trace' >text
	run -1 ptdecode dump --raw-pt text -o out/file
	[[ $(ls -A out) == file && $(<out/file) == old ]]
	run -1 ptdecode dump --raw-pt text -o absent/file
	[[ $output == 'ptdecode: cannot write to absent/file: No such file or directory' ]]
}

@test "-o writes into a named pipe" {
	recording
	mkfifo pipe
	cat pipe >copy &
	ptdecode info -o pipe
	wait $!
	ptdecode info | cmp - copy
	[[ -p pipe ]]
}

@test "a write that fails is status 1, and leaves no file" {
	long_trace
	mkdir out
	run -1 bash -c 'ulimit -f 100; ptdecode dump --raw-pt trace.pt -o out/file'
	[[ $output == 'ptdecode: cannot write to out/file: File too large' && -z $(ls -A out) ]]
	run -1 bash -c 'ptdecode --version >/dev/full'
	[[ $output == *'cannot write to standard output: No space left on device' ]]
}

@test "a signal leaves no file" {
	mkdir out
	mkfifo input
	for signal in INT TERM; do
		env --default-signal ptdecode dump --raw-pt input -o out/file &
		exec 5>input
		[[ -n $(ls -A out) ]]
		kill -s $signal $!
		wait $! || ended=$?
		exec 5>&-
		[[ $(kill -l "$ended") == "$signal" && -z $(ls -A out) ]]
	done
}

@test "a closed pipe ends endless work quietly, even if SIGPIPE was ignored" {
	long_trace
	run -0 --separate-stderr timeout 20 bash -c '(while cat trace.pt; do :; done) 2>/dev/null |
		env --ignore-signal=PIPE ptdecode dump --raw-pt - | head -n 1'
	[[ $output == *PSB && -z $stderr ]]
}

@test "a terminal gets colour and lines that fit, unless NO_COLOR is set" {
	recording
	[[ $(LINES=99 on_terminal ptdecode info) == *$'\e[1m'* && $(ptdecode info) != *$'\e'* ]]
	NO_COLOR=1 COLUMNS=60 LINES=99 on_terminal ptdecode info --quiet | tr -d '\r' >screen
	[[ $(<screen) == File* && $(<screen) != *$'\e'* ]]
	(($(wc -L <screen) <= 60 && $(ptdecode info | wc -L) > 60))
}

@test "the pager gets only what is too long for the terminal" {
	recording
	export PAGER='sed s/^/paged:/'
	[[ $(LINES=5 on_terminal ptdecode info) == *paged:*Binaries* ]]
	[[ $(LINES=99 on_terminal ptdecode info) != *paged:* ]]
	[[ $(LINES=5 on_terminal ptdecode info --no-pager) != *paged:* ]]
	[[ $(LINES=5 ptdecode info) != *paged:* ]]
	[[ $(LINES=5 PAGER=no-such-pager on_terminal ptdecode info) == *Binaries* ]]
}
