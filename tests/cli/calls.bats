# What a call is, at the edges of a trace. tests/differential/calls.bats has real programs.
load common

# calls_are JSON: of each function, in the flat report and from stacks
calls_are() {
	local stacks
	for stacks in --no-children --children; do
		ptdecode report --quiet --symfs symfs --json "$stacks" |
			json_is '[.events[0].rows[] | {(.symbol): .calls}] | add | to_entries | sort_by(.key) | from_entries' "$1"
	done
}

@test "a loop back to the first instruction is no call, even right before a gap" {
	scenario <<-'EOF'
		code    main:: nop; start: call spin; syscall
		        spin:: nop; middle: jnz spin; ret
		trace   psb+ tsc=1000; tip.pge start; tnt TTT; ovf; tsc 1500; fup middle; tnt TN; tip start+5; tip.pgd
	EOF
	calls_are '{"main":0,"spin":1}'
}

@test "neither is a part's jump to that instruction" {
	scenario <<-'EOF'
		code    main:: call work; syscall
		        work:: jz work.cold; ret
		        work.cold:: nop; jmp work
		trace   psb+ tsc=1000; tip.pge main; tnt TTNT; tip.pgd
	EOF
	calls_are '{"main":1,"work":1,"work.cold":0}'
}

@test "BOLT's jump from a function's old address is a stub, and gcc's clones are functions" {
	scenario <<-'EOF'
		code    main:: call work.org.0; syscall
		        work.org.0:: jmp work
		        work:: jmp work.warm
		        work.warm:: jmp work.part.0
		        work.part.0:: ret
		trace   psb+ tsc=1000; tip.pge main; tnt T; tip.pgd
	EOF
	calls_are '{"main":1,"work":1,"work.org.0":1,"work.part.0":1,"work.warm":0}'
	ptdecode export --symfs symfs -f folded | grep -F ';main;work;work.warm;work.part.0 1'
}

@test "a handler that runs once does not include the rest, but the function that starts them does" {
	local start
	for start in 'call *%rax' 'call first'; do
		scenario <<-EOF
			code    main:: $start; syscall
			        first:: jmp *%rax
			        one:: jmp *%rax
			        other:: jmp *%rax
			        last:: ret
			trace   psb+ tsc=1000; tip.pge main; $([[ $start == *first ]] || echo 'tip first;')
			        (tip one; tip other;)*50 tip last; tnt T; tip.pgd
		EOF
		calls_are '{"first":1,"last":1,"main":1,"one":50,"other":50}'
		ptdecode report --symfs symfs --children --json --symbols first | jq '.events[0].rows[0].inclusive'
	done >found
	[[ $(xargs <found) == '3 102' ]]
}

@test "past the first instruction, a call is one and a jump is none" {
	scenario <<-'EOF'
		code    main:: call inside; call other; syscall
		        other:: jmp inside
		        copy:: nop; inside: nop; ret
		trace   psb+ tsc=1000; tip.pge main; tnt TT; tip.pgd
	EOF
	calls_are '{"copy":1,"main":1,"other":1}'
}

@test "a function that an address filter traces alone has its calls, and they are timed" {
	scenario <<-'EOF'
		code    main:: call work; back: jmp main
		        work:: nop; ret; end: nop
		filter  work end
		trace   psb+ tsc=1000; (tip.pge work; tip.pgd back;)*3
	EOF
	ptdecode report --symfs symfs --json | json_is '[.events[0].rows[] | [.symbol, .calls]]' '[["work",3]]'
	ptdecode latency --symfs symfs --json | json_is '.functions[0] | [.symbol, .calls]' '["work",3]'
}

@test "after a gap, folded stacks do not show a function under a caller that never called it" {
	scenario <<-'EOF'
		code    main:: call work; ud2
		        work:: (nop;)*20 top: jnz top; ud2
		        elsewhere:: nop; again: nop; syscall
		trace   psb+ tsc=1000; tip.pge main; tnt T; ovf; tsc 1500; fup again; tip.pgd
	EOF
	ptdecode export --quiet --symfs symfs -f folded | grep -E ';work_\[inferred\];elsewhere 2$'
	ptdecode report --quiet --symfs symfs --children --json --symbols work |
		json_is '.events[0].rows[0] | [.inclusive, .inferred]' '[23,2]'
}
