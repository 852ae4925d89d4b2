# What a trace adds to the samples beside it: exact stacks, and the PEBS records inside it.
load common

# sampled_in_leaf CALLER...: a sample in leaf(), which main() reached through work().
sampled_in_leaf() {
	scenario <<-EOF
		code    main:: call work;  done: syscall
		        other:: call leaf;  wrong: call main;  outermost: ret
		        work:: call leaf;  back: ret
		        leaf:: nop;  hit: ret
		task    app
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; fup hit; tip.pgd; tsc 3000; tip.pge hit; tnt TT; tip.pgd
		at      2000 sample hit $*
	EOF
}

with_pebs() {
	scenario <<-'EOF'
		code    main:: call work; call work; syscall
		        work:: nop;  load: mov (%rdi), %eax;  last: ret
		task    app
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; bbp 4; bip 0 load; bip 1 1; bep ip; fup last
		        tsc 2000; tnt T; tsc 3000; bbp 4; bip 0 load; bip 1 1; bep ip; fup last
		        tsc 4000; tnt T; tip.pgd
		at      5 hw-id 0
	EOF
}

# folded EVENT
folded() {
	ptdecode export --format folded --quiet --symfs symfs --event "$1"
}

@test "the trace's frames win over a sample's own, in script, report and export" {
	sampled_in_leaf wrong
	ptdecode script --symfs symfs --json --itrace=e --stacks=perf |
		json_is 'select(.stack) | .stack | map(.symbol)' '["leaf","other"]'
	ptdecode script --symfs symfs --json --itrace=e |
		json_is 'select(.stack) | .stack | map(.symbol + " " + .origin)' '["leaf traced","work traced","main traced"]'
	ptdecode report --symfs symfs --json --tree |
		json_is '.events[] | select(.name == "cycles") | [.nodes[].symbol]' '["main","work","leaf"]'
	[[ $(folded cycles) == 'app;main;work;leaf 1000' ]]
}

@test "a sample without a stack gets the trace's" {
	sampled_in_leaf
	[[ $(folded cycles) == 'app;main;work;leaf 1000' ]]
}

@test "a sample keeps its stack if it knows more callers than the trace" {
	sampled_in_leaf back 'done' outermost
	[[ $(folded cycles) == 'app;other;main;work;leaf 1000' ]]
}

@test "callers where there is no code do not outweigh the trace's" {
	sampled_in_leaf back 0x10 0x10 0x10
	[[ $(folded cycles) == 'app;main;work;leaf 1000' ]]
}

@test "PEBS records in the trace are counted like other samples" {
	local rows='[.events[] | select(.unit == "events") | .rows[] | [.symbol, .samples, .self]]'
	with_pebs
	ptdecode report --symfs symfs --json | json_is "$rows" '[["work",2,2000]]'
	ptdecode report --symfs symfs --json --time 0.000002500, | json_is "$rows" '[["work",1,1000]]'
	ptdecode report --symfs symfs --json --cpu 1 | json_is "$rows" '[]'
	[[ $(folded instructions:p) == 'app;main;work 2000' ]]
	ptdecode annotate --symfs symfs --event instructions:p | grep -E '(100.00%|2,000| 2 ).*mov'

	ptdecode report --symfs symfs --shard 1/2 >1.json
	ptdecode report --symfs symfs --shard 2/2 >2.json
	ptdecode merge --json 1.json 2.json | json_is "$rows" '[["work",2,2000]]'
}

@test "PEBS records in the trace reach mem and the exports" {
	scenario <<-'EOF'
		code    main:: call work; syscall
		        work:: nop;  load: mov (%rdi), %eax;  last: ret
		task    app
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; bbp 4; bip 0 load; bip 1 1; bbp 5; bip 0 0x5000; bip 2 33
		        bep ip; fup last; tsc 2000; tnt T; tip.pgd
		at      5 hw-id 0
	EOF
	ptdecode mem --symfs symfs --json --sort symbol | json_is '.rows | map([.symbol, .samples, .period])' '[["work",1,1000]]'
	ptdecode export --symfs symfs --event instructions:p -f chrome | grep '"work"'
	ptdecode export --symfs symfs --event instructions:p -f callgrind | grep -x 'summary: 1000.*'
}

@test "PEBS records in a trace without branches have names, and are content enough" {
	scenario <<-'EOF'
		set     branch=0
		code    work:: nop;  load: mov (%rdi), %eax
		task    app
		cpu     0 app
		trace   psb+ tsc=1000; bbp 4; bip 0 load; bip 1 1; bep
		at      5 hw-id 0
	EOF
	ptdecode report --symfs symfs --json | json_is '[.events[].rows[] | [.symbol, .samples]]' '[["work",1]]'
	ptdecode check --symfs symfs
	[[ $(ptdecode report --symfs symfs --children 2>&1) == *'no call stacks'* ]]
}
