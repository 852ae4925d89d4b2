# A program of two units with many inlined calls, for the tests of where debug information is kept.

# build_units COMPILER FLAG...: makes ./app from first.o and second.o
build_units() {
	"$@" -O2 -c -x c "$ROOT/tests/image/inlines.c" -o first.o
	"$@" -O2 -c "$ROOT/tests/image/program.cc" -o second.o
	"$1" first.o second.o -Wl,--build-id -o app
}

# Makes perf.data, with a sample at every byte of the code of ./app.
sample_app() {
	read -r offset size < <(readelf -lW app | awk '/LOAD.* R E / { print $2, $5 }')
	{
		echo 'event cycles'
		echo "map $PWD/app start=$offset size=$(((size + 4095) / 4096 * 4096)) offset=$offset"
		seq -f 'sample ip=%.0f' $((offset)) $((offset + size))
	} | sampled
}

# The inlined calls and lines all through ./app. Its warnings go to ./warnings.
sources() {
	[[ ! -f app ]] || sample_app
	ptdecode report --json --inline --sort symbol,srcline "$@" 2>warnings |
		jq -c '.events[0].rows[] | select(.srcline | strings | contains(":")) | [.symbol, .srcline, .self]'
}

# expect_from COMPILER FLAG...: notes what plain DWARF gives, which tests/differential checks.
expect_from() {
	build_units "$@"
	sources >expected
	grep -q 'leaf.*inlines.c' expected
	grep -q 'stl_tree.h' expected
}

has_all_sources() {
	sources "$@" | diff expected -
	run -1 grep -E 'inlined|source lines' warnings
}

compress() {
	for file in "${@:2}"; do
		objcopy --compress-debug-sections="$1" "$file"
	done
}
