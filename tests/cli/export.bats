#!/usr/bin/env bats
# The frame of export, and its formats for coverage and optimisers. See also tests/clients.
load common
load counted

setup_file() {
	share_counted gcc -O2 -no-pie
}

@test "the format comes from --format or from the name of the file" {
	use_counted
	ptdecode export -o by-name.info
	ptdecode export --format lcov | cmp - by-name.info
	ptdecode export -o callgrind.out.123
	ptdecode export -o PAGE.HTM
	[[ $(head -qn1 callgrind.out.123 PAGE.HTM | xargs) == '# callgrind format <!DOCTYPE html>' ]]
	run -0 ptdecode export --format folded -o stacks.html
	[[ $output == *'its name suggests flamegraph'* ]]
	run -2 ptdecode export -o profile.txt
	[[ $output == *'profile.txt does not tell the format; give --format '*lcov* &&
		! -e profile.txt ]]
	run -2 ptdecode export
	[[ $output == *'no format given'* ]]
	run -2 ptdecode export --format blot
	[[ $output == *"did you mean 'bolt'"* ]]
}

@test "the help and the manual list the formats that there are" {
	run -2 ptdecode export
	formats=$(sed 's/.*--format //; s/,//g; s/ or / /; q' <<<"$output")
	ptdecode export --help | grep -x "  $formats"
	for format in $formats; do
		grep "^| .$format. | .\." "$ROOT/man/ptdecode-export.1.md"
	done
}

@test "the name of a source file cannot forge a line of coverage" {
	trace_counted gcc -O0 "-fdebug-prefix-map=$ROOT=/a"$'\nDA:1,7\n\xff'
	run -0 ptdecode export -o counted.info
	[[ $output == *'readers will not find /a'* ]]
	LC_ALL=C grep -xF 'SF:/a\x0aDA:1,7\x0a'$'\xff/tests/cli/programs/counted.c' counted.info
}

@test "an export that would be empty says why, and leaves the old file" {
	use_counted
	echo old >kept
	for format in lcov bolt llvm autofdo; do
		run -1 ptdecode export --format $format --dsos nothing -o kept
		[[ $output == *'pass the filters'* && $(<kept) == old ]]
	done
	run -1 ptdecode export --format lcov --dsos gzip,sort --symfs "$BUILD/cases/multi/symfs" \
		"$BUILD/cases/multi/perf.data"
	[[ $output == *'sort has no source lines; build it with -g'* ]]
}

@test "coverage of optimised code has the counts that the source states" {
	use_counted
	ptdecode export -o counted.info
	stated_counts | sed 's/^/DA:/; s/ /,/' >stated
	run -1 grep -vxFf counted.info stated
	grep -x FNDA:0,never_called counted.info
	grep -x FNDA:2000,twice counted.info
}

@test "code that the compiler left without a line does not cover the line before it" {
	trace_counted gcc -O0
	ptdecode export --format lcov | grep -x "DA:$(line_of 'never_called();'),0"
}

@test "each client gets the addresses that it expects" {
	use_counted
	twice=$((16#$(address_of counted twice)))
	read -r offset address < <(readelf -lW counted | awk '/LOAD.* R E / { print $2, $3 }')
	ptdecode export --format bolt | grep -E "^B [0-9a-f]+ $(printf %x $twice) 2000 0$"
	ptdecode export --format llvm | grep -E -- "->$(printf %x $((twice - address))):2000$"
	ptdecode export --format autofdo |
		grep -E -- "->$(printf %x $((twice - address + offset))):2000$"
}

@test "ranges stay whole across interrupts and end at taken branches" {
	scenario <<-'END'
		code start:: nop; top: nop; inner: nop; back: jnz top; site: call leaf; after: nop
		     last: syscall; leaf:: ret
		trace psb+; tip.pge start; tnt T; fup inner; tip.pgd
		      tip.pge inner; tnt TNT; tip.pgd
	END
	ptdecode export --format bolt --symfs symfs >profile
	while read -r label address; do
		sed -i "s/ $(printf %x $((16#${address#0x})))\b/ $label/g" profile
	done <labels.txt
	diff - profile <<-'END'
		B back top 2 0
		B site leaf 1 0
		f start site 1
		F top back 2
		f after last 1
		f leaf leaf 1
	END
}

@test "of several programs the busiest is taken, and that is said" {
	cd "$BUILD/cases/multi"
	busiest=$(jq -r '[.tids[].dsos | to_entries[] | select(.key | contains("/bin/"))] |
		max_by(.value).key' truth.json)
	run -0 --separate-stderr ptdecode export --format llvm --symfs symfs
	[[ ${stderr?} == *"this is of $busiest, the busiest of 3; choose with --dsos" ]]
	[[ $output == "$(ptdecode export --format llvm --symfs symfs --dsos "$busiest")" ]]
}

@test "samples without every branch make no ranges" {
	cd "$BUILD/cases/lbr16"
	run -1 ptdecode export --format bolt --symfs symfs --quiet
	[[ $output == *'does not say which branches were taken; record with'* ]]
	run -0 --separate-stderr ptdecode export --format autofdo --symfs symfs
	[[ ${lines[0]} == 0 && ${lines[1]} -gt 0 && ${lines[-1]} == 0 ]]
}

@test "a profile of the kernel asks for the vmlinux beside a kcore, and has its addresses" {
	scenario <<-'EOF'
		kernel slide=0x200000 stored=kcore,vmlinux
		code    work:: mov $3, %ecx;  top: dec %ecx;  jnz top;  sysretq
		trace   psb+; tip.pge work; tnt TTN; tip.pgd
	EOF
	run -1 ptdecode export --format bolt --dsos '[kernel.kallsyms]'
	[[ $output == *'pass it with --vmlinux' ]]
	ptdecode export --format bolt --dsos '[kernel.kallsyms]' --vmlinux symfs/vmlinux |
		grep -x 'B ffffffff81000007 ffffffff81000005 2 0'
}

@test "every format holds the first event that has samples, and warns of the others" {
	build_app
	sampled <<-EOF
		event idle
		event cycles type=0
		event cache-misses type=0 config=3
		$APP_MAPS
		sample event=2 ip=0x401100 times=3
		sample event=1 ip=0x401000 times=2
	EOF
	for format in folded pprof callgrind perfetto chrome autofdo; do
		run -0 ptdecode export --format $format -o $format
		[[ $output == *"here cycles; choose another as in --event 'cache-misses'"* ]]
	done
	[[ $(<folded) == 'app;first 2000' && $(xargs <autofdo) == '0 1 1000:2 0' ]]
	[[ $(jq -r '.traceEvents[] | select(.cat).name' chrome) == first ]]
	ptdecode export --format callgrind --event cache-misses |
		grep -x 'events: cache_misses Samples'
}
