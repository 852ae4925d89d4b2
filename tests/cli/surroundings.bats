#!/usr/bin/env bats
# The machine fails, or files are not what they should be.
# shellcheck disable=SC2016,SC2154 # inner shells expand their own arguments; bats sets $stderr
load common
load every-command

setup_file() {
	make_tiny_recordings
}

# limited ULIMIT_OPTION VALUE COMMAND...: without the descriptors that bats holds open
limited() {
	timeout 120 sh -c 'ulimit "$0" "$1" && shift && exec "$@"' "$@" 3>&- 4>&- 5>&- 6>&- 7>&-
}

# right_or_refused PATTERN: for a `run --separate-stderr` whose usual output is in $usual
right_or_refused() {
	[[ $status == "$usual_status" && $output == "$usual" ]] ||
		[[ $status == 1 && ${stderr,,} =~ $1 ]]
}

note_usual() {
	run --separate-stderr ptdecode "$@"
	usual=$output usual_status=$status
}

@test "every command reports a full disk" {
	fill() {
		run ptdecode "$@" -q -o /dev/full
		[[ $status == 1 && $output == 'ptdecode: cannot write to /dev/full: No space left on device' ]]
	}
	for_every_command fill
}

@test "every command ends quietly at a closed pipe" {
	mkfifo pipe
	exec 6<>pipe
	exec 7>pipe 6<&-
	write_to_nobody() {
		run bash -c 'exec ptdecode "$@" -q >&7' - "$@"
		[[ $(kill -l "$status") == PIPE && -z $output ]]
	}
	for_every_command write_to_nobody
}

@test "a full folder for temporary copies is named" {
	run -1 limited -f 1 env TMPDIR="$PWD" ptdecode report "$BATS_FILE_TMPDIR/bundle.tar.zst"
	[[ $output == *"cannot write a temporary copy in $PWD (set TMPDIR"* && -z $(ls -A) ]]
}

# bats test_tags=no-sanitizer
@test "a limit on open files gives the right result or a clear error, and 8 are enough" {
	run_short() {
		note_usual "$@"
		run --separate-stderr limited -n 4 ptdecode "$@" -o /dev/stdout
		right_or_refused 'too many open files' || return
		run --separate-stderr limited -n 8 ptdecode "$@"
		[[ $status == "$usual_status" && $output == "$usual" ]]
	}
	for_every_command run_short
}

# bats test_tags=no-sanitizer
@test "every command works in 256 MiB of address space" {
	run_in_little() {
		note_usual "$@"
		run --separate-stderr limited -v $((256 << 10)) ptdecode "$@"
		[[ $status == "$usual_status" && $output == "$usual" ]]
	}
	for_every_command run_in_little
}

# bats test_tags=no-sanitizer
@test "many workers do not use up a limited address space" {
	cd "$BUILD/cases/kernel"
	for command in report 'export --format folded' 'script --itrace=i10us'; do
		read -ra words <<<"$command --symfs symfs"
		limited -v $((400 << 10)) ptdecode "${words[@]}" -j64 >"$BATS_TEST_TMPDIR/limited"
		ptdecode "${words[@]}" -j1 | cmp - "$BATS_TEST_TMPDIR/limited"
	done
}

@test "a recording or a binary that is cut short while it is mapped gives one error" {
	for victim in perf.data "$(cd "$BUILD/cases/single" && find symfs -name 'libsqlite*')"; do
		cp -r "$BUILD/cases/single"/{perf.data,symfs} .
		# The program waits for the pipe, with most of its work still to do.
		run -1 bash -c 'set -o pipefail; ptdecode script -j1 --itrace=b --symfs symfs |
			{ read -r; head -c 20M >/dev/null; truncate -s 0 "$0"; cat >/dev/null; }' "$victim"
		[[ $output == "ptdecode: $PWD/$victim: was cut short while it was being read"* ]]
		((${#lines[@]} == 1))
	done
}

# Even root cannot read a file of mode 0 without these capabilities.
as_ordinary_user() {
	if ((EUID)); then
		"$@"
	else
		setpriv --bounding-set=-dac_override,-dac_read_search "$@"
	fi
}

@test "a FIFO, a device, a folder or an unreadable file in the place of a binary is named" {
	scenario <<-EOF
		program /bin/app
		code    main:: nop; syscall
		library $PWD/odd at=0x800000 stored=nowhere
		code    other:: nop; syscall
		trace   psb+; tip.pge main; tip.pgd; tip.pge other; tip.pgd
	EOF
	for maker in mkfifo mkdir 'ln -s /dev/zero' 'ln -s odd' 'install -m 0 symfs/bin/app'; do
		$maker odd
		run -0 --separate-stderr as_ordinary_user timeout 120 ptdecode report --json --symfs symfs
		json_is '[.events[0].total, .quality.gaps]' '[2,{"missing_code":1}]' <<<"$output"
		[[ $stderr =~ odd.*(not a regular file|levels of symbolic links|Permission denied) ]]
		as_ordinary_user timeout 120 ptdecode pack --symfs symfs -o bundle.tar.zst
		rm -rf odd
	done
}

# bats test_tags=no-sanitizer
@test "a recording that is unreadable or a device gives one error" {
	install -m 0 "$BATS_FILE_TMPDIR/trace.data" secret.data
	for command in report script annotate latency tail mem 'export --format folded' info dump merge; do
		read -ra words <<<"$command"
		run -1 as_ordinary_user ptdecode "${words[@]}" secret.data
		[[ $output == 'ptdecode: secret.data: '*'Permission denied' ]]
		run -1 limited -v $((256 << 10)) ptdecode "${words[@]}" /dev/zero
		[[ $output == 'ptdecode: /dev/zero'* && $output != *memory* && ${#lines[@]} == 1 ]]
	done
}

@test "with standard streams closed, warnings stay out of the file of -o" {
	head -c -8 "$BATS_FILE_TMPDIR/samples.data" >cut.data
	run -0 ptdecode report --json cut.data -o usual
	[[ $output == *warning* ]]
	sh -c 'ptdecode report --json cut.data -o closed 2>&-'
	cmp usual closed
	run -1 sh -c 'ptdecode report -q cut.data >&-'
	[[ $output == *'Bad file descriptor' ]]
}

@test "-o spares the input in any form" {
	cp "$BATS_FILE_TMPDIR"/{trace.data.gz,bundle.tar.zst,raw/cpu0.pt} .
	mkdir folder
	cp cpu0.pt folder/data.0
	for line in 'report trace.data.gz -o ./trace.data.gz' 'check bundle.tar.zst -o bundle.tar.zst' \
		'dump --raw-pt cpu0.pt -o cpu0.pt' 'script folder -o folder/data.0' \
		'info - -o trace.data.gz <trace.data.gz' \
		'diff bundle.tar.zst trace.data.gz -o trace.data.gz'; do
		run -2 sh -c "ptdecode $line"
		[[ $output == *'is not written over'* ]]
	done
}

@test "a late error leaves the file of -o as it was" {
	sampled <<<'event cycles'
	echo old >kept
	run -1 ptdecode report -o kept
	run -1 ptdecode check --junit /dev/full "$BATS_FILE_TMPDIR/samples.data" -o kept
	[[ $(<kept) == old ]]
}
