#!/usr/bin/env bats
# make install, uninstall, dist and deb, and what they deliver.
# shellcheck disable=SC2154
# bats file_tags=slow,no-sanitizer
load common

DEMO=$ROOT/testdata/demo

project() {
	MAKEFLAGS='' make -s -C "$ROOT" BUILD="$(realpath --relative-base="$ROOT" "$BUILD")" "$@"
}

setup_file() {
	export SHARE="$BATS_FILE_TMPDIR/a stage/opt/pt/share"
	project install DESTDIR="$BATS_FILE_TMPDIR/a stage" PREFIX=/opt/pt
}

commands() {
	sed -n '/^#define COMMANDS/,/^$/p' "$ROOT/cmd/main.c" | grep -oP 'ROW\(\K\w+'
}

options_of() {
	ptdecode help "$1" | grep -oP '^  (-., |    )\K--[a-z0-9-]+'
}

# What bash offers for the last of these words.
bash_offers() {
	# shellcheck source=cmd/install/completion.bash
	source "$SHARE/bash-completion/completions/ptdecode"
	COMP_WORDS=("$BUILD/ptdecode" "$@") COMP_CWORD=$#
	_ptdecode
	printf '%s\n' "${COMPREPLY[@]}" | sort
}

@test "the installed program runs outside the checkout, and uninstall leaves no file" {
	project install DESTDIR="$PWD/stage"
	cp "$DEMO/bundle-1.tar.zst" .
	stage/usr/local/bin/ptdecode report bundle-1.tar.zst | grep _start
	project uninstall DESTDIR="$PWD/stage"
	[[ $(find stage -type f -o -name '*ptdecode*') == '' ]]
}

@test "man finds a page for every command, and every page renders cleanly" {
	for command in $(commands); do
		man -M "$SHARE/man" -w "ptdecode-$command"
	done
	for page in "$SHARE"/man/*/*; do
		lexgrog "$page"
		MANWIDTH=80 run --separate-stderr -0 man --warnings -l "$page"
		[[ $stderr == '' ]]
	done
}

@test "bash completes every command and option, and files or folders where they belong" {
	diff <(commands | sort) <(bash_offers help '')
	for command in $(commands); do
		diff <({ options_of "$command" && echo --help; } | sort) <(bash_offers "$command" --)
	done
	mkdir 'x folder'
	touch x.data
	[[ $(bash_offers report --json x) == $'x folder\nx.data' ]]
	[[ $(bash_offers report -o x.) == x.data ]]
	[[ $(bash_offers report --symfs x) == 'x folder' ]]
	[[ $(bash_offers report --symfs = x) == 'x folder' ]]
	[[ $(bash_offers report --pid x) == '' ]]
}

@test "bash completes sort keys, formats and other choices" {
	[[ $(bash_offers report --sort s) == $'srcline\nsymbol' ]]
	[[ $(bash_offers mem -s op,l) == $'op,level\nop,line' ]]
	[[ $(bash_offers diff --sort '') == $'comm\ndso\nsymbol' ]]
	[[ $(bash_offers export --format = p) == $'perfetto\npprof' ]]
	[[ $(bash_offers export --weight t) == time ]]
	[[ $(bash_offers script --stacks '') == $'perf\nrepaired' ]]
}

@test "zsh completes commands, options, folders and sort keys" {
	mkdir xfolder
	touch xfile
	cat >type.zsh <<-'EOF'
		zmodload zsh/zpty
		zpty shell zsh -f
		zpty -w shell 'fpath=($SHARE/zsh/site-functions $fpath); autoload compinit; compinit -uD'
		zpty -w shell $'ptdecode rep\t--symf\tx\t --sort=dso,sy\t --percent-l\t\C-aprint -r >typed -- \C-e; exit'
		while zpty -r shell line; do :; done
	EOF
	TERM=xterm EDITOR=emacs VISUAL=emacs timeout 60 zsh -f type.zsh
	[[ $(<typed) == 'ptdecode report --symfs=xfolder --sort=dso,symbol --percent-limit'* ]]
}

@test "zsh knows every option" {
	for command in $(commands); do
		zsh -fc '_arguments() { print -l -- $@ }; words=(ptdecode $1 -) CURRENT=3; . $2' zsh \
			"$command" "$SHARE/zsh/site-functions/_ptdecode" | grep -oP '^\*?\K--[a-z0-9-]+' |
			diff - <(options_of "$command" && echo --help)
	done
}

@test "the source archive has what it takes to build" {
	git -C "$ROOT" rev-parse HEAD || skip 'this is not a clone'
	project dist BUILD="$PWD"
	tar -xf ptdecode-*.tar.gz
	MAKEFLAGS='' make -n -C "$(ptdecode --version | tr ' ' -)" install
}

@test "lintian has nothing to say of the package, and its program runs" {
	project deb
	package=$(echo "$BUILD/$(ptdecode --version | tr ' ' _)"_*.deb)
	lintian --fail-on error,warning "$package"
	dpkg-deb -x "$package" root
	root/usr/bin/ptdecode report "$DEMO/bundle-1.tar.zst" | grep _start
}
