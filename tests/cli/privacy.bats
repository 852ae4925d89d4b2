#!/usr/bin/env bats
# What copies a recording's memory is no more readable than the recording.
# shellcheck disable=SC2154
load common

DEMO=$ROOT/testdata/demo

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$PWD
	exec </dev/null
	umask 022
	install -m 644 "$DEMO/perf.data" "$DEMO/symfs/demo" .
}

# usage: packed_mode [ARGUMENT...]
packed_mode() {
	rm -f bundle
	ptdecode pack -q --binary demo -o bundle "$@" && stat -c %a bundle
}

@test "a bundle has no readers that its recording lacks" {
	for modes in 644:644 640:640 600:600 400:600 604:600 666:644; do
		chmod "${modes%:*}" perf.data
		[[ $(packed_mode) == "${modes#*:}" ]]
	done
	[[ $(packed_mode - <perf.data) == 644 ]]
	[[ $(packed_mode - < <(cat perf.data)) == 600 ]]
}

@test "nor any that a packed file lacks" {
	chmod 700 demo
	[[ $(packed_mode) == 600 ]]
}

@test "the folders above a file count, unless the bundle is in them too" {
	mkdir -p home/open home2
	mv perf.data home/open
	ln -s home/open/perf.data link.data
	for modes in 755:644 711:644 750:640 744:600 700:600; do
		chmod "${modes%:*}" home
		[[ $(packed_mode home/open/perf.data) == "${modes#*:}" && $(packed_mode link.data) == "${modes#*:}" ]]
	done
	[[ $(packed_mode - <link.data) == 600 ]]
	(cd home/open && ptdecode pack -q -o ../inside && ptdecode pack -q >../../home2/outside)
	[[ $(stat -c %a home/inside home2/outside | xargs) == '644 600' ]]

	cp link.data perf.data
	mv demo home/open
	ln -s home/open/demo .
	[[ $(packed_mode) == 600 ]]
}

@test "another group does not take the place of the recording's" {
	other=$(if ((EUID)); then grep -vxm1 "$(id -g)" <(id -G | tr ' ' '\n'); else echo 4242; fi) ||
		skip 'the user is in one group only'
	chgrp "$other" perf.data
	chmod 640 perf.data
	[[ $(packed_mode) == 600 ]]
}

@test "a file that was there, or that the shell made, is closed too" {
	chmod 600 perf.data
	touch old
	ptdecode pack -o old
	ptdecode pack >redirected
	ptdecode pack -o /dev/stdout >descriptor
	[[ $(stat -c %a old redirected descriptor | xargs) == '600 600 600' ]]
}

@test "the folder of a recording counts, and so does each file in it" {
	perf record -q -N --threads -e cpu-clock:u -o run.data -- seq 1000000 >/dev/null
	chmod -R a+rX run.data
	[[ $(packed_mode run.data) == 644 ]]
	chmod 700 run.data
	[[ $(packed_mode run.data) == 600 && $(packed_mode run.data/data) == 600 ]]
	chmod 755 run.data
	chmod 600 run.data/data.0
	[[ $(packed_mode run.data) == 600 ]]
}

@test "what is extracted is private, and stays so when it is packed again" {
	packed_mode
	mkdir extracted
	tar -xf bundle -C extracted
	[[ $(stat -c %a extracted/perf.data) == 600 && $(packed_mode extracted) == 600 ]]
}

@test "a copy of the kernel is private, and is named" {
	rm perf.data
	scenario <<-EOF
		kernel  stored=kcore
		code    entry:: nop; hlt
		cpu     0
		trace   psb+ tsc=1000; tip.pge entry; fup entry+1; tip.pgd
	EOF
	chmod -R a+rX perf.data
	run -0 ptdecode pack -o bundle
	[[ $output == *"a copy of the kernel's code"* && $(stat -c %a bundle) == 600 ]]
}

@test "pack names the stacks and the command line that a bundle holds" {
	perf record -q -N -e cpu-clock:u --call-graph dwarf -o stacks.data -- seq 1000000 >/dev/null
	run -0 ptdecode pack stacks.data -o bundle
	[[ $output == *'holds copies of stacks'*'the command line'* && $(stat -c %a bundle) == 600 ]]
	perf record -q -N -e cpu-clock:u -o plain.data -- seq 1000000 >/dev/null
	run -0 ptdecode pack plain.data -o bundle
	[[ $output == *'the command line'* && $output != *stacks* ]]

	ptdecode dump --hex stacks.data >listing
	ptdecode script -q --json stacks.data -o script
	ptdecode report -q stacks.data -o report
	ptdecode dump plain.data -o plain
	[[ $(stat -c %a listing script report plain | xargs) == '600 600 644 644' ]]
}

@test "an unfinished output is its owner's alone" {
	mkfifo slow.data
	env ptdecode pack -q slow.data -o bundle &
	exec 7>slow.data
	mode=$(stat -c %a .ptdecode-*)
	cat perf.data >&7
	exec 7>&-
	wait $!
	[[ $mode == 600 ]]
}
