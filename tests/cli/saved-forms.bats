#!/usr/bin/env bats
# Recordings, bundles and reports, as people compress and archive them.
# shellcheck disable=SC2154
# bats file_tags=slow
load common

DEMO=$ROOT/testdata/demo

# The demo's count is in its truth.
is_whole() {
	ptdecode report --strict --json "$@" |
		json_is '.events[0].total' "$(jq '[.tids[].instructions] | add' "$DEMO/truth.json")"
}

# usage: zip_of ARCHIVE FILE...
zip_of() {
	python3 -m zipfile -c "$@"
}

# Saves a file in every form, as NAME.*
save_every_way() {
	gzip -k "$1"
	xz -k "$1"
	bzip2 -k "$1"
	zstd -q --long=28 <"$1" >"$1.long.zst"
	zstd -q <"$1.gz" >"$1.gz.zst"
	zip_of "$1.zip" "$1"
	zip_of "$1.xz.zip" "$1.xz"
	echo notes >README
	ln -sf README link
	tar -cf "$1.tar" README link "$1"
	tar -caf "$1.tar.xz" README "$1"
}

@test "a recording is read from any compression or archive, also through a pipe" {
	cp "$DEMO/perf.data" .
	save_every_way perf.data
	for file in perf.data.*; do
		is_whole --symfs "$DEMO/symfs" "$file"
		is_whole --symfs "$DEMO/symfs" - < <(cat "$file")
	done
	[[ $(ptdecode info --json perf.data.bz2 | jq -r .wrapper) == bzip2 ]]
}

@test "a bundle keeps its binaries in any form" {
	ptdecode pack --symfs "$DEMO/symfs" "$DEMO/perf.data" -o run.tar.zst
	zstd -qd run.tar.zst
	xz -k run.tar
	bzip2 -k run.tar
	gzip -k run.tar
	mkdir -p 'Läufe/run' __MACOSX
	tar -xf run.tar -C Läufe/run
	echo attributes >__MACOSX/._MANIFEST
	zip_of run.folder.zip Läufe __MACOSX
	zip_of run.artifact.zip run.tar.zst
	tar -cSaf run.folder.tar.gz Läufe
	for file in run.* Läufe/run Läufe/run/perf.data Läufe; do
		is_whole "$file"
	done
	ptdecode diff --fail-above 0 Läufe/run/ <(cat run.tar.xz)
	cd Läufe/run
	is_whole
	ptdecode pack -o ../again
	is_whole ../again
}

@test "a new recording beside an extracted bundle is not part of it" {
	tar -xf "$DEMO/bundle-1.tar.zst"
	mv perf.data perf.data.old
	cp "$DEMO/symfs/demo" app
	"$ROOT/tests/image/sample_everywhere.py" "$PWD/app" 64 >perf.data
	[[ $(ptdecode report -q) == *main* ]]
}

@test "an archive may hold a recording that is a folder" {
	perf record -q -N --threads -e cpu-clock:u -o run.data -- seq 3000000 >/dev/null
	tar -caf run.tar.gz run.data
	zip_of run.zip run.data
	for file in run.tar.gz run.zip; do
		ptdecode script -q "$file" | diff <(ptdecode script -q run.data) -
	done
	[[ $(ptdecode script -q run.zip) == *seq* ]]
}

@test "such a recording keeps its copy of the kernel, and finds its other binaries as usual" {
	scenario <<-EOF
		program $PWD/app
		code    main:: syscall
		kernel  stored=kcore
		code    entry:: nop; nop; hlt
		task    app app tid=100
		cpu     0 app
		trace   psb+ tsc=1000; tip.pge main; tip entry; fup entry+2; tip.pgd
	EOF
	mv "symfs/$PWD/app" .
	tar -caf run.tar.xz perf.data
	rm -r perf.data symfs
	ptdecode pack run.tar.xz -o bundle
	for file in run.tar.xz bundle; do
		ptdecode report --strict --json "$file" |
			json_is '.events[0].rows | map([.symbol, .self])' '[["entry",2],["main",1]]'
	done
}

@test "a saved report is read in any form" {
	ptdecode report --json --symfs "$DEMO/symfs" "$DEMO/perf.data" -o old.json
	save_every_way old.json
	for file in old.json.*; do
		ptdecode merge --json "$file" | cmp - <(ptdecode merge --json old.json)
		ptdecode diff --fail-above 0 "$file" <(cat "$file")
	done
	head -c -4 old.json.gz >cut.gz
	run -1 ptdecode diff cut.gz old.json
	[[ $output == 'ptdecode: cut.gz: is a gzip file that is damaged or cut short'* ]]
}

@test "what is cut gives a partial result, and a bundle that is cut gives none" {
	cp "$BUILD/cases/single/perf.data" .
	save_every_way perf.data
	for file in perf.data.{gz,xz,long.zst,zip,tar,tar.xz}; do
		truncate -s $(($(stat -c %s "$file") * 4 / 5)) "$file"
		run -3 --separate-stderr ptdecode report --strict --json --symfs "$BUILD/cases/single/symfs" "$file"
		jq -e '.quality.partial_file and .events[0].total > 0' <<<"$output"
	done
	ptdecode pack --symfs "$DEMO/symfs" "$DEMO/perf.data" | zstd -d >run.tar
	xz -k run.tar
	truncate -s -2000 run.tar
	truncate -s -10 run.tar.xz
	for file in run.tar run.tar.xz; do
		run -1 ptdecode report "$file"
		[[ $output == *'damaged or cut short'* ]]
	done
}

@test "a gzip file whose checksum is wrong gives a partial result" {
	gzip <"$DEMO/perf.data" >whole.gz
	{ head -c -8 whole.gz && printf '\0\0\0\0' && tail -c 4 whole.gz; } >wrong.gz
	run -3 --separate-stderr ptdecode report --strict --symfs "$DEMO/symfs" wrong.gz
	[[ $stderr == *'the compressed file is cut or corrupt'* ]]
}

@test "an archive with two recordings, or none, says so" {
	cp "$DEMO/perf.data" a.data
	cp a.data b.data
	echo notes >README
	zip_of two.zip a.data b.data
	run -1 ptdecode report two.zip
	[[ $output == 'ptdecode: two.zip: holds both a.data and b.data; extract it'* ]]
	zip_of none.zip README
	run -1 ptdecode report none.zip
	[[ $output == 'ptdecode: none.zip: is a zip file with no recording in it' ]]
}

@test "packed logs beside a recording are passed over" {
	cp "$DEMO/perf.data" .
	gzip -k perf.data
	seq 1000 | gzip >build.log.gz
	seq 1000 | xz >test.log.xz
	for recording in perf.data perf.data.gz; do
		zip_of artifact.zip build.log.gz "$recording" test.log.xz
		is_whole --symfs "$DEMO/symfs" artifact.zip
	done
	cp perf.data.gz other.gz
	zip_of two.zip build.log.gz other.gz perf.data.gz
	run -1 ptdecode report two.zip
	[[ $output == *'holds both other.gz and perf.data.gz;'* ]]
}

@test "in a folder, a recording is found far into an archive" {
	cp "$DEMO/perf.data" .
	mkdir runs
	# With its header, this fills the first MiB.
	head -c $(((1 << 20) - 512)) /dev/urandom >filler
	seq 1000 | gzip >build.log.gz
	tar -cf runs/a.tar filler perf.data
	tar -cf runs/b.tar build.log.gz filler perf.data
	tar -cf runs/logs.tar build.log.gz filler
	ptdecode report --json --symfs "$DEMO/symfs" runs | json_is .file $'"runs/a.tar"\n"runs/b.tar"'
}

@test "growth and nesting are bounded in every form" {
	cp "$DEMO/perf.data" .
	for _ in {1..9}; do gzip <perf.data >next; mv next perf.data; done
	run -1 ptdecode report
	[[ $output == *'is packed more than 8 times over'* ]]
	head -c 200 "$DEMO/perf.data" >sparse.data
	truncate -s 1T sparse.data
	tar -cSf sparse.tar sparse.data
	truncate -s 20M sparse.data
	bzip2 sparse.data
	for file in sparse.tar sparse.data.bz2; do
		run -1 ptdecode report "$file"
		[[ $output == *'grows more than 4096 times'* ]]
	done
}

@test "a plain recording does not load libarchive" {
	LD_DEBUG=files ptdecode report --symfs "$DEMO/symfs" "$DEMO/perf.data" 2>plain
	LD_DEBUG=files ptdecode report "$DEMO/bundle-1.tar.zst" 2>bundle
	[[ $(grep -l libarchive plain bundle) == bundle ]]
}
