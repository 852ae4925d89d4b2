#!/usr/bin/env bats
# Callers that a sampled stack leaves out are put in, and marked.
# bats file_tags=slow
load common

# record METHOD COMPILER FLAG...: the commoner stacks of frameless.c, from main on
record() {
	local method=$1 source=$ROOT/tests/cli/programs/frameless.c
	shift
	set -- "$@" -O2 -fno-omit-frame-pointer -momit-leaf-frame-pointer "$source"
	"$@" -DLIBRARY -fPIC -shared -o libframeless.so
	"$@" -o app -L. -lframeless -Wl,-rpath,"$PWD"
	perf record -q -N -e cpu-clock:u -c 200000 --call-graph "$method" -o perf.data ./app
	ptdecode export -f folded --weight samples | sed -n 's/.*;main;/main;/p' | awk '$2 > 5 { print $1 }' | sort
}

@test "a chain of frame pointers gets the callers that it skips" {
	for compiler in gcc 'clang -fuse-ld=lld' 'gcc -fcf-protection -Wl,-z,now,-z,ibtplt' 'clang -mretpoline'; do
		# shellcheck disable=SC2086 # It is several words.
		record fp $compiler | diff - <(sort <<-'EOF'
			main;stage_[inferred];leaf
			main;jumps_[inferred];framed
			main;[unknown]_[inferred];other_leaf
			main;through_stub_[inferred];library_leaf
			main;library_stage_[inferred];hidden_leaf
		EOF
		)
	done
}

@test "an unwound stack lacks only what left by a tail call" {
	record dwarf,1024 gcc | diff - <(sort <<-'EOF'
		main;stage;leaf
		main;jumps_[inferred];framed
		main;by_pointer;other_leaf
		main;through_stub;library_leaf
		main;library_stage;hidden_leaf
	EOF
	)
}

# stack_at IP CHAIN...: the stack of one sample in the code below
stack_at() {
	clang --target=x86_64-linux-gnu -nostdlib -fuse-ld=lld -static -x assembler -o app - \
		-Wl,-e,main,-z,separate-loadable-segments,-Ttext=0x401000 <<-'EOF'
			.macro begin name; .globl \name; .type \name, @function; \name: .cfi_startproc; .endm
			.macro end name; ret; .cfi_endproc; .size \name, . - \name; .endm
			.macro enter_frame name
			push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16
			\name\()_pushed: mov %rsp, %rbp; .cfi_def_cfa_register %rbp
			\name\()_body:
			.endm
			begin main; enter_frame main; call stage; direct: call *%rax; indirect: end main
			begin stage; enter_frame stage; call work; staged: end stage
			begin work; enter_frame work; pop %rbp; .cfi_def_cfa %rsp, 8; work_popped: end work
		EOF
	local label addresses=()
	for label; do
		addresses+=("$(nm app | awk -v label="$label" '$3 == label { print "0x" $1 }')")
	done
	sampled <<-EOF
		event cycles precise=2 fields=chain
		map $PWD/app start=0x401000 size=0x1000 offset=0x1000
		sample ip=${addresses[0]} chain=$(IFS=,; echo "${addresses[*]:1}")
	EOF
	ptdecode script -q --json | jq -r 'select(.stack) | .stack | map(.symbol + {inferred: "?"}[.origin]) | join(" ")'
}

@test "a function has no frame in its prologue and its epilogue" {
	for place in work work_pushed work_popped; do
		[[ $(stack_at $place $place direct) == 'work stage? main' ]]
		[[ $(stack_at $place $place indirect) == 'work ? main' ]]
	done
	[[ $(stack_at work_body work_body staged direct) == 'work stage main' ]]
	[[ $(stack_at work_body work_body indirect) == 'work main' ]]
}

@test "a precise sample does not take the callers of what ran at its interrupt" {
	[[ $(stack_at stage_body work_body staged direct) == 'stage main' ]]
	[[ $(stack_at work_body stage_body direct) == 'work stage? main' ]]
	[[ $(stack_at work_body stage_body indirect) == 'work ? main' ]]
}

@test "an inferred caller lies at its call, counts as inferred, and stays out of perf's text" {
	stack_at work_pushed work_pushed direct
	ptdecode script --json | json_is 'select(.stack) | .stack[1].ip' "\"0x$(nm app | sed -n 's/^0*\(.*\) t staged/\1/p')\""
	ptdecode report --children --json | json_is '[.events[0].rows[] | select(.inferred > 0).symbol]' '["stage"]'
	ptdecode script --json --max-stack 2 | json_is 'select(.stack) | [(.stack | length), .stack_cut]' '[2,"max_stack"]'
	[[ $(ptdecode script -F ip | grep -c .) == 2 ]]
}
