#!/usr/bin/env bats
# How lcov's functions, lines and branches agree. tests/clients gives the files to lcov itself.
load common
load counted

@test "a function counts the runs of its inlined copies too" {
	for compiler in 'gcc -O2' 'gcc -O3 -flto' 'gcc -O2 -gsplit-dwarf' 'clang -O2'; do
		# shellcheck disable=SC2086
		trace_counted $compiler
		[[ $(ptdecode export --format lcov | sed -n 's/^FNDA://p' | xargs) == \
			'2000,twice 1000,negate 0,never_called 3300,stir 300,rarely 1,work 1,main' ]]
	done
}

@test "line tables alone give the functions that have symbols" {
	clang -O2 -gline-tables-only -o counted "$COUNTED"
	trace_program counted
	[[ $(ptdecode export --format lcov | sed -n 's/^FNDA://p' | grep -v other.code | xargs) == \
		'2000,twice 1000,negate 0,never_called 300,rarely 1,work 1,main' ]]
}

@test "a function that was entered before the window of time has run" {
	trace_counted gcc -O2
	ptdecode export --format lcov --time "$(time_of_a_call twice 1000)," | grep -x FNDA:1,main
}

@test "a line that ran without reaching its branches has a way of its own" {
	cat >app.c <<-'EOF'
		volatile int off, on;
		int main(void)
		{
			if (off)
				off = on ? on : 2;
			on = 0; goto out; rest: if (on) on = 1;
		out:	if (off)
				goto rest;
		}
	EOF
	gcc -g -o app app.c
	trace_program app
	[[ $(ptdecode export --format lcov | grep '^BRDA:[56]' | xargs) == \
		'BRDA:5,0,0,- BRDA:5,0,1,- BRDA:6,0,0,- BRDA:6,0,1,- BRDA:6,1,0,1' ]]
}

@test "lambdas, overloads and initialisers each have a name and a count" {
	source=$ROOT/tests/cli/programs/shapes.cc
	g++ -O2 -g -o shapes "$source"
	trace_program shapes
	ptdecode export -o shapes.info
	grep -x "SF:$ROOT/tests/cli/programs/shapes.h" shapes.info
	sed -n "\|^SF:$source|,/^end/s/^FNDA://p" shapes.info >functions
	line() { grep -n "$1" "$source" | cut -d: -f1; }
	for function in 50,note "1,note:$(line 'note(double')" 0,_Z12never_calledv '0,operator()' \
		"1,[other code]:$(line '^std::string')" "1,[other code]:$(line 'on_error = ')"; do
		grep -xF "$function" functions
	done
}
