#!/usr/bin/env bats
# The verdicts of diff on builds of one program, before and after a change.
# shellcheck disable=SC2154
load common

# build NAME COMPILER FLAG...: NAME.data is a bundle, with NAME.flat and NAME.tree saved from it
build() {
	mkdir "$1"
	"$2" -O2 -g -fno-unroll-loops -nostdlib -static -Wl,--build-id "${@:3}" \
		"$ROOT/tests/cli/programs/gated.c" -o "$1/server"
	qemu-x86_64 -cpu max -plugin "$BUILD/tests/ptgen/ptlog.so,out=$1/log" "$1/server"
	"$BUILD/tests/ptgen/ptgen" --out "$1/case" "$1/log" >/dev/null
	ptdecode pack -q --symfs "$1/case/symfs" "$1/case/perf.data" -o "$1.data"
	ptdecode report --json "$1.data" -o "$1.flat"
	ptdecode report --json --tree "$1.data" -o "$1.tree"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build base gcc
	build slow-callee gcc -DHELPER_TURNS=150
	build slow-setup gcc -DSETUP_TURNS=20000
	build cloned gcc -O3 -DSTEP=1
	build cloned-slow gcc -O3 -DSTEP=1 -DPARSE_TURNS=100
	build renamed gcc -Dparse=read_request
	build inlined gcc -DHELPER=always_inline
	build inlined-bare gcc -DHELPER=always_inline -g0
	build inlined-slow gcc -DHELPER=always_inline -DHELPER_TURNS=150
	build handle-inlined-slow gcc -DHANDLE=always_inline -DHELPER=always_inline -DHELPER_TURNS=150
	build traded gcc -DLOG_CALLS=1 -DPARSE_TURNS=100
	build more-calls gcc -DLOG_CALLS=130 -DSETUP_TURNS=100
	build unique clang -funique-internal-linkage-names
	build plain clang
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# verdict STATUS OLD NEW OPTION...: against OLD in each of $FORMS
verdict() {
	for form in ${FORMS:-data tree flat}; do
		run "-$1" ptdecode diff "$2.$form" "$3.data" "${@:4}"
	done
}

ROWS=(--fail-symbol-above 10% --percent-limit 1)

@test "a gate on a function counts what it calls, and nothing else" {
	verdict 3 base slow-callee --symbols handle --fail-above 2%
	verdict 3 base slow-callee --symbols handle "${ROWS[@]}"
	FORMS='data tree' verdict 0 base slow-setup --symbols handle --fail-above 2%
	FORMS='data tree' verdict 3 base slow-setup --symbols handle,set_up --fail-above 2%
}

@test "what selected functions call counts once" {
	sum=$(jq '[.events[0].rows[] | select(.symbol | test("^(handle|helper|inner)$")).self] | add' base.flat)
	for form in data tree; do
		ptdecode diff --json --symbols handle,inner --fail-above 0 base.$form base.data |
			json_is '.events[0] | [.with_callees, .old, (.rows | map(.symbol) | sort)]' \
				"[true,$sum,[\"handle\",\"inner\"]]"
	done
}

@test "a baseline without stacks gates the whole total too, and its cure works" {
	run -3 ptdecode diff --symbols handle --fail-above 2% base.flat slow-setup.data
	[[ $output == *'PASS: the total did not'*'FAIL: the whole total grew by more than 2%'* ]]
	[[ $output =~ "save a baseline with '"([^\']*)"'" ]]
	${BASH_REMATCH[1]} base.data | gzip >better.gz
	run -0 ptdecode diff --symbols handle --fail-above 2% better.gz slow-setup.data
}

@test "a baseline that was saved with the selection, or with --children, still catches a callee" {
	for view in '' --tree --children; do
		ptdecode report --json $view --symbols handle base.data >selected
		run -3 ptdecode diff --symbols handle --fail-above 2% selected slow-callee.data
		run -0 ptdecode diff --symbols handle --fail-above 2% selected base.data
	done
	run -0 ptdecode diff --symbols handle --fail-above 2% selected slow-setup.data
}

@test "a gate on a binary counts what it calls in others, in sampled stacks too" {
	cd "$BATS_TEST_TMPDIR"
	echo 'void work(long n) { for (volatile long i = 0; i < n; i++); }' | gcc -shared -xc - -o libwork.so
	echo 'void work(long); int main(int count) { work(count * 20000000L); }' |
		gcc -w -xc - -xnone "$PWD/libwork.so" -o app
	perf record -q -N -g -e cpu-clock:u -o old.data ./app
	perf record -q -N -g -e cpu-clock:u -o new.data ./app 2 3 4 5 6 7 8 9 10
	perf record -q -N -e cpu-clock:u -o bare.data ./app
	run -3 --separate-stderr ptdecode diff --json --dsos app --fail-above 50% old.data new.data
	json_is '.events[0] | [.with_callees, .failed, .rows[0].symbol]' '[true,true,"main"]' <<<"$output"
	run -3 ptdecode diff --dsos app --fail-above 50% bare.data new.data
	[[ $output == *'bare.data does not tell'*'record with -g'*'FAIL: the whole total'* ]]
}

@test "a clone is the function that it was made of" {
	grep -q 'parse\.constprop' cloned.flat
	grep -q __uniq unique.flat
	verdict 0 base cloned "${ROWS[@]}"
	verdict 0 plain unique "${ROWS[@]}"
	verdict 0 base cloned --symbols parse --fail-above 2%
	verdict 3 base cloned-slow "${ROWS[@]}"
	verdict 3 base cloned-slow --symbols parse --fail-above 2%
}

@test "what compilers add to a name makes no new row" {
	named() {
		jq -n '$ARGS.positional | map({symbol: ., self: 1}) | {schema: "ptdecode.report/1",
			sort: ["dso", "symbol"], quality: {complete: true},
			events: [{name: "pt", unit: "instructions", total: length, rows: .}]}' --args "$@"
	}
	ptdecode diff --json <(named f.isra.0.cold f.part.3 f.lto_priv.0 f.llvm.123 f.cold.1 f.7 \
		f.specialized.2 m::g::h0123456789abcdef.llvm.9 main.run f.avx2) <(named f) |
		json_is '.events[0].rows | map([.symbol, .old]) | sort' \
			'[["f",7],["f.avx2",1],["m::g",1],["main.run",1]]'
}

@test "cost that only moves is no growth" {
	verdict 0 base inlined "${ROWS[@]}"
	[[ $output =~ moved\ +server\ +handle ]]
	verdict 0 base inlined-bare "${ROWS[@]}"
	verdict 0 inlined base "${ROWS[@]}"
	verdict 0 base renamed "${ROWS[@]}"
	verdict 0 base inlined --symbols handle --fail-above 2%
	verdict 0 base inlined --dsos server "${ROWS[@]}"
}

# said OLD NEW: the sentences on the moves, and on the changes of 1,000 instructions or more
said() {
	ptdecode diff --json "$@" | jq -r '.events[0] |
		[(.changes[] | select(.change | fabs >= 1000)), .moves[] | .text | sub(", at.*"; "")] | sort | join("; ")'
}

@test "inlining, cloning and renaming are no changes, but growth beside them is" {
	inlining='helper is now inlined in handle; inner is now inlined in handle'
	for old in base.data base.tree; do
		[ "$(said $old inlined.data)" = "$inlining" ]
		[ "$(said $old inlined-bare.data)" = "$inlining" ]
		[ "$(said $old renamed.data)" = 'parse is now named read_request' ]
		[[ $(said $old inlined-slow.data) == *handle*' grew in its own code'* ]]
		[ "$(said $old traded.data)" = '_start (server) calls write_log less often; parse grew in its own code' ]
	done
	[ "$(said inlined.data base.data)" = "${inlining//now/no longer}" ]
	[ "$(said plain.data unique.data)" = '' ]
}

@test "growth still fails beside a move, or beside a saving elsewhere" {
	verdict 3 base inlined-slow "${ROWS[@]}"
	verdict 3 inlined slow-callee "${ROWS[@]}"
	verdict 3 base more-calls "${ROWS[@]}"
	verdict 3 base handle-inlined-slow --symbols handle --fail-above 2%
	verdict 3 base traded "${ROWS[@]}"
}

@test "only flat reports add up, and not their inclusive costs" {
	run -1 ptdecode merge base.tree
	[[ $output == *'base.tree is a call tree'* ]]
	ptdecode report --json --children base.data >children
	run -1 ptdecode merge children children
	[[ $output == *'children has inclusive counts'*'without --children' ]]
}
