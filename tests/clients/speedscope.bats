#!/usr/bin/env bats
load ../cli/common
load ../cli/stacked

speedscope() {
	"$ROOT/tests/clients/speedscope.py" \
		"$BUILD/clients/node_modules/speedscope/dist/release/index.html" "$1"
}

@test "speedscope finds every slice of the demo that has a length, with its times" {
	ptdecode export --quiet --tid 4001 -o demo.json "${DEMO[@]}"
	ptdecode export --quiet --tid 4001 -o demo.pftrace "${DEMO[@]}"
	"$ROOT/tests/cli/slices.py" demo.pftrace |
		awk 'NR == 1 { first = $2 } $3 > $2 { $2 -= first; $3 -= first; $1 = $4 = ""; print }' |
		xargs -L1 >expected
	speedscope demo.json >found
	diff expected found
	grep ' insertion_sort$' found
}

@test "speedscope tells apart two calls of one function that touch, even under different callers" {
	scenario <<-'EOF'
		code    main:: call outer; call leaf; call leaf; syscall
		        outer:: call leaf; ret
		        leaf:: jz end; end: ret
		trace   psb+ tsc=1000; tip.pge main; tnt T; tsc 1100; tnt TTT; tsc 1300; tnt TT
		        tsc 1700; tnt T; tip.pgd
	EOF
	ptdecode export --symfs symfs -o calls.json
	speedscope calls.json >found
	diff found - <<-'EOF'
		0 700 main
		0 100 outer
		0 100 leaf
		100 300 leaf
		300 700 leaf
	EOF
}
