#!/usr/bin/env bats
# report and mem on recordings from real hardware.
load ../cli/common

@test "report finds the samples that the manifest counts in every file" {
	while IFS=$'\t' read -r file samples _ features _; do
		echo "$file"
		# A trace whose code is missing gives status 1, and the samples beside it all the same.
		env ptdecode report -q --json "$CORPUS/$file" >json || [[ $? == 1 && $file == pt/* ]]
		json_is '.quality.sample_records // 0' "$samples" <json
		# Where a group is read, each member that moved has a sample of its own.
		[[ $features == *READ* ]] || json_is '[.events[].samples] | add // 0' "$samples" <json
	done < <(tail -n +2 "$CORPUS/MANIFEST.tsv")
}

@test "--branch-stack counts the branches and mispredictions that perf prints" {
	for file in "$CORPUS"/samples/{lbr-pebs-skylake-4.14,lbr-westmere-3.3,lbr-raw-*-3.4}.data; do
		perf --buildid-dir ids script -i "$file" -F brstack 2>/dev/null | tr -s ' ' '\n' |
			grep ^0x | grep -v ^0x0/0x0/ >theirs
		ptdecode report -q -b --json "$file" | json_is '.events[0] | [.total, .mispredicted]' \
			"[$(wc -l <theirs),$(grep -c /M/ theirs)]"
	done
}

@test "each branch of the kernel has the count, mispredictions and cycles that perf prints" {
	file=$CORPUS/samples/lbr-pebs-skylake-4.14.data
	perf --buildid-dir ids script -i "$file" -F brstack 2>/dev/null | tr -s ' ' '\n' |
		awk -F/ '$1 ~ /^0xffffffff/ && $2 ~ /^0xffffffff/ { at = $1 " " $2; n[at]++; m[at] += $3 == "M"; c[at] += $6 }
			END { for (at in n) print at, n[at], m[at], c[at] }' | sort >theirs
	(($(wc -l <theirs) > 100))
	ptdecode report -q -b --json "$file" | jq -r '.events[0].branches[]
		| select([.from.dso, .to.dso] | unique == ["[kernel.kallsyms]"])
		| "\(.from.offset) \(.to.offset) \(.count) \(.mispredicted) \((.mean_cycles // 0) * (.timed // 0) | round)"' |
		sort | diff theirs -
}

@test "mem has perf's samples and latencies for each instruction of the kernel" {
	file=$CORPUS/samples/pebs-ldlat-weightstruct-5.17.data
	perf --buildid-dir ids script -i "$file" -F ip,weight 2>/dev/null |
		awk '$2 ~ /^ffff/ { n[$2]++; sum[$2] += $1 } END { for (ip in n) print "0x" ip, n[ip], sum[ip] }' |
		sort >theirs
	(($(wc -l <theirs) > 5))
	ptdecode mem -q --json --sort ip "$file" | jq -r '.rows[] | select(.ip.dso == "[kernel.kallsyms]")
		| "\(.ip.offset) \(.samples) \(.latency.total)"' | sort | diff theirs -
}

@test "mem has perf's samples and latencies for each level of a PEBS recording" {
	file=$CORPUS/samples/pebs-ldlat-weightstruct-5.17.data
	perf --buildid-dir ids script -i "$file" -F data_src,weight 2>/dev/null |
		sed -E 's/.*LVL (L[123F]).* ([0-9]+) *$/\1 \2/; s/LF/fill buffer/' |
		awk '{ cycles = $NF; NF--; n[$0]++; sum[$0] += cycles }
			END { for (level in n) print level, n[level], sum[level] }' | sort >theirs
	[[ $(wc -l <theirs) == 4 ]]
	ptdecode mem -q --json "$file" | jq -r '.rows[] | "\(.level) \(.samples) \(.latency.total)"' |
		sort | diff theirs -
}

# perf 6.1 refuses this file. The figures are those of perf 6.12's script -F data_src.
@test "mem finds the loads, stores and modified lines of an IBS recording" {
	ptdecode mem -q --json --sort op "$CORPUS/samples/ibs-op-c2c-zen4-small-6.8.data" |
		json_is '[(.rows[] | .op, .samples), .total.hitm, .events[0].other_samples]' \
			'["load",330,"store",101,3,1090]'
}

@test "the instructions that perf c2c lists for an IBS recording have its samples and CPUs" {
	file=$CORPUS/samples/ibs-op-c2c-zen4-small-6.8.data
	# perf 6.1 reads it once its only attr has lost the last 8 bytes, which are zero.
	python3 - "$file" <<-'EOF'
		import struct, sys
		data = bytearray(open(sys.argv[1], "rb").read())
		attr, = struct.unpack_from("<Q", data, 24)
		data[attr + 128:attr + 144] = data[attr + 136:attr + 152]
		struct.pack_into("<I", data, attr + 4, 128)
		struct.pack_into("<QQQ", data, 16, 144, attr, 144)
		open("shorter", "wb").write(data)
	EOF
	perf --buildid-dir ids c2c report -i shorter --stdio --no-source 2>/dev/null |
		awk 'NF == 7 && $7 ~ /^0x/ { line = $7 } $15 ~ /^\[[.k]\]$/ { sub(/0x0*/, "0x", $16); print line, $6, $16, $13, $14 }' |
		while read -r line offset rest; do echo "$line $((offset)) $rest"; done | sort >theirs
	[[ $(wc -l <theirs) == 9 ]]
	# perf leaves out the loads that found the line unmodified.
	ptdecode mem -q --json "$file" | jq -r '.contended_lines[] | select(.hitm > 0) | .line as $line
		| .instructions[] | select(.hitm + .stores > 0)
		| "\($line) \(.line_offset) \(.ip.offset) \(.loads + .stores) \(.cpus)"' | sort | diff theirs -
}
