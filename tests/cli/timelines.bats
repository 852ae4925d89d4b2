#!/usr/bin/env bats
# What viewers need of a timeline. tests/clients gives it to one of them.
# shellcheck disable=SC2154
load common
load stacked

# main calls `down`, which calls itself until it is LEVELS deep, and the innermost writes a value.
recursion() {
	scenario <<-EOF
		set     noretcomp=1
		code    main:: call down; after: call last; syscall
		        down:: jz bottom; call down; back: ret; bottom: ptwrite %rax; ret
		        last:: jz end; end: ret
		trace   psb+ tsc=1000; tip.pge main; (tnt N;)*$(($1 - 1)) tnt T; tsc 2000; ptw 7
		        (tip back;)*$(($1 - 1)) tip after; tnt T; tsc 3000; tip after+5; tsc 4000; tip.pgd
	EOF
}

@test "calls that lie too deep for Perfetto are labelled and counted, and the rest keep their ends" {
	recursion 600
	for file in deep.json deep.pftrace; do
		run -0 ptdecode export --symfs symfs -o $file
		[[ $output == *' 91 calls more than 510 levels deep are shown only as [deeper calls]'* ]]
		grep -aq '91 calls more than' $file
		"$ROOT/tests/cli/slices.py" $file | uniq -c | sed 's/^ *//' >found
		diff found - <<-'EOF'
			1 app 1000 4000 call main
			509 app 1000 2000 call down
			1 app 1000 2000 deeper [deeper calls]
			1 app 2000 2000 ptwrite ptwrite 0x7
			1 app 2000 3000 call last
		EOF
	done
	run -0 ptdecode export --symfs symfs --symbols main,last -o deep.json
	[[ $output == '' ]]
}

@test "a call beyond the most frames that a stack keeps is counted once" {
	recursion 5000
	run -0 ptdecode export --symfs symfs -o deep.json
	[[ $output == *' 4,491 calls more than 510 levels deep'* ]]
}

@test "a recursion that just fits is left whole" {
	recursion 510
	run -0 ptdecode export --symfs symfs -o deep.json
	[[ $output == '' && $("$ROOT/tests/cli/slices.py" deep.json | grep -c 'call down') == 510 ]]
}

@test "with MTC packets alone, a function has the time in a timeline that it has in a report" {
	ptdecode export --quiet --tid 4001 -o demo.json "${DEMO[@]}"
	"$ROOT/tests/cli/slices.py" demo.json | awk '$3 > $2 {
		while (depth && ends[depth] <= $2) depth--
		own[names[depth]] -= $3 - $2
		own[names[++depth] = $5] += (ends[depth] = $3) - $2
	} END { for (name in own) print name, own[name] }' | sort >own
	ptdecode report --json --tid 4001 "${DEMO[@]}" |
		jq -r '.events[0].rows[] | "\(.symbol) \(.self_ns)"' | sort | join - own >both
	# No call of swap lasts a step, and it has a fifth of the instructions.
	grep -E '^swap [0-9]{5} [0-9]{5}$' both
	# A step of time is 333 ns, and a pause can move part of one.
	awk '($2 - $3) ^ 2 > 334 ^ 2 { print; exit 1 }' both
}
