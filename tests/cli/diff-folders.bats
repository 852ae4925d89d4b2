#!/usr/bin/env bats
# ptdecode diff of two folders.
# shellcheck disable=SC2154
load common

# report FILE COST
report() {
	mkdir -p "$(dirname "$1")"
	jq -n "{schema: \"ptdecode.report/1\", sort: [\"dso\", \"symbol\"], quality: {complete: true},
		events: [{name: \"pt\", unit: \"instructions\", total: $2, rows: [{symbol: \"f\", self: $2}]}]}" >"$1"
}

@test "files are paired by name, whatever their endings, and summed up" {
	report old/same.json 100
	report new/same.json 100
	report old/deep/grown.json 100
	report new/deep/grown.json 150
	report new/added.json 1
	gzip new/deep/grown.json
	ptdecode report --tree --json "$ROOT/testdata/table/old.tar.zst" -o old/table.json
	cp "$ROOT/testdata/table/new.tar.zst" new/table.tar.zst
	echo 'no report' >new/README
	run -3 --separate-stderr ptdecode diff --fail-above 30 old new/
	diff <(tail -7 <<<"$output") - <<-EOF
		Name                      %  Result
		added.json                   only in the new folder
		deep/grown.json.gz  +50.00%  FAIL
		same.json            +0.00%  PASS    no change
		table.tar.zst       +23.33%  PASS    find grew in its own code

		3 pairs compared, 2 passed, 1 failed, 1 file unpaired
	EOF
	[[ $stderr == *'new/added.json has no partner in old'* ]]
	run -0 ptdecode diff --fail-above 60 old new
	run -3 ptdecode diff --strict old new
}

@test "a baseline without a new run fails a gate, as does a pair that cannot be compared" {
	report old/a.json 100
	report new/a.json 200
	report old/lost.json 100
	run -0 ptdecode diff old new
	run -1 ptdecode diff --fail-above 500 old new
	[[ $output == *'old/lost.json has no partner in new, so its gates mean nothing'* ]]
	run -0 ptdecode diff --fail-above 500 --allow-gaps old new
	echo '{' >new/lost.json
	report old/z.json 1
	run -1 --separate-stderr ptdecode diff --json old new
	json_is '[.new.file // .file, .passed, .only_in]' \
		$'["new/a.json",true,null]\n["new/lost.json",false,null]\n["old/z.json",true,"old"]' <<<"$output"
}

@test "a name that two files could be the partner of is left unpaired" {
	report old/a.json 1
	report old/b.json 1
	report new/b.json 1
	mkdir other
	gzip <old/a.json >new/a.json.gz
	zstd <old/a.json >new/a.json.zst
	run -0 ptdecode diff old new
	[[ $output == *'1 pair compared, 3 files unpaired' ]]
	run -1 ptdecode diff old other
	[[ $output == *'no file in old has the name of one in other'* ]]
	run -2 ptdecode diff old new -o new/b.json
}
