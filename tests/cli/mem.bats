#!/usr/bin/env bats
# ptdecode mem, and IBS as the commands show it.
load common

L1_LOAD=0x10268100142 L3_LOAD=0x10668100842 HITM_LOAD=0x629800842 L1_STORE=0x229080144

# pebs FIELDS, with samples on standard input
pebs() {
	local samples
	samples=$(cat)
	build_app
	sampled <<-EOF
		cpuid GenuineIntel,6,85,4
		event loads config=0x1cd config1=30 precise=2 fields=$1
		$APP_MAPS
		$samples
	EOF
}

@test "rows by level have exact percentiles, over the accesses that were timed" {
	{
		for cycles in {100..1}; do echo "sample data_src=$L3_LOAD weights=$cycles"; done
		echo "sample data_src=$L3_LOAD times=50"
		echo "sample data_src=$L1_LOAD weights=0x0003001400000064"
		echo "sample data_src=$L1_STORE times=2"
		echo "sample data_src=0x1e05080021 times=9"
	} | pebs addr,weights,data_src,cpu
	ptdecode mem --json >json
	json_is '[.schema, .not_recorded, .events[0].other_samples]' '["ptdecode.mem/1",{},9]' <json
	json_is '[.rows[] | [.op, .level, .samples, .latency.p50]]' \
		'[["load","L3",150,50],["store","L1",2,null],["load","L1",1,100]]' <json
	json_is '.rows[0].latency' \
		'{"samples":100,"total":5050,"min":1,"p50":50,"p90":90,"p99":99,"max":100}' <json
	json_is '.total | [.samples, .period, .latency.p50, .latency.p99]' '[153,153000,51,100]' <json
	ptdecode mem | grep -E '^ +150 +98.04% +98.06% +100 +50 +90 +99 +100 +load +L3$'
}

@test "rows by function, variable and cache line" {
	pebs addr,data_src <<-EOF
		map [heap] start=0x500000 size=0x1000 prot=3
		sample data_src=$L1_LOAD ip=0x401000 addr=0x402008 times=4
		sample data_src=$L1_LOAD ip=0x401000 addr=0x402040 times=3
		sample data_src=$L1_LOAD ip=0x401100 addr=0x402100 times=2
		sample data_src=$L1_LOAD ip=0x401100 addr=0x403ff8
		sample data_src=$L1_LOAD ip=0x401100 addr=0x500010 times=2
		sample data_src=$L1_LOAD ip=0x401200
	EOF
	ptdecode mem --json --sort function | json_is '[.rows[] | [.symbol, .samples]]' \
		'[["first",7],["second",5],["third",1]]'
	ptdecode mem --json --sort data | json_is '[.rows[] | [.data, .samples]]' \
		'[["table",7],["counters",3],["[heap]",2],["[unknown]",1]]'
	ptdecode mem --json --sort line --symbols first,third | json_is '[.rows[] | [.line, .samples]]' \
		'[["0x402000",4],["0x402040",3],[null,1]]'
	run -0 ptdecode mem --sort srcline
	[[ $output == *'For source lines, build with -g'* ]]
	run -2 ptdecode mem --sort levels
	[[ $output == *"unknown key 'levels'"* ]]
}

@test "what was not recorded is told from zero, with the option that adds it" {
	echo "sample addr=0x402000" | pebs addr
	run -0 ptdecode mem
	[[ $output == *'Levels not recorded; perf record -d'*'Latencies not recorded; perf record -W'* ]]
	ptdecode mem --json | json_is '[(.not_recorded | keys), (.rows[0] | .level, .latency, .hitm)]' \
		'[["cpu","data_source","latency"],null,null,null]'
	echo "sample data_src=$L1_STORE" | pebs addr,data_src,weight,cpu
	run -0 ptdecode mem
	[[ $output == *'timed none'* && $output != *'not recorded'* ]]
}

@test "a recording without loads or stores is no result" {
	printf '%s\n' 'event faults type=1 config=2 fields=addr' 'sample addr=0x1000' | sampled
	run -1 ptdecode mem
	[[ $output == *"no sample is of a load or store; record with 'perf mem record'"* ]]
}

@test "the address in a precise sample of cycles is no access" {
	sampled <<-EOF
		cpuid GenuineIntel,6,85,4
		event cycles:P type=0 precise=3 fields=addr,data_src
		sample addr=0x1000 data_src=0x5080021
	EOF
	run -1 ptdecode mem
	[[ $output == *"no sample is of a load or store"* ]]
}

@test "script --json puts the data source in the words of mem" {
	printf 'sample data_src=%s\n' $HITM_LOAD $L1_STORE 0x1e05080021 | pebs data_src
	ptdecode script --json | jq -s '.[1:]' | json_is 'map(.memory | [.op, .level])' \
		'[["load","L3 HITM"],["store","L1"],[null,null]]'
}

@test "lines are contended if written by threads on several CPUs, or found modified" {
	pebs addr,data_src,cpu,phys <<-EOF
		sample data_src=$L1_STORE ip=0x401000 addr=0x402100 tid=7 cpu=0 times=3
		sample data_src=$HITM_LOAD ip=0x401100 addr=0x402108 tid=8 cpu=1 times=2
		sample data_src=$L1_STORE addr=0x600000 phys=0x9000 tid=7 cpu=0
		sample data_src=$L1_LOAD addr=0x700000 phys=0x9000 tid=8 cpu=1
		sample data_src=$L1_LOAD addr=0x402000 tid=7 cpu=0
		sample data_src=$L1_LOAD addr=0x402000 tid=8 cpu=1
		sample data_src=$L1_STORE addr=0x402040 tid=7 cpu=0
		sample data_src=$L1_STORE addr=0x402040 tid=7 cpu=1
		sample data_src=$L1_STORE phys=0x80 tid=7 cpu=0
		sample data_src=$L1_STORE phys=0x80 tid=8 cpu=1
	EOF
	ptdecode mem --json >json
	json_is '[.contended_lines[] | [.line, .data, .hitm, .stores, .cpus, .sharing]]' \
		'[["0x402100","counters",2,3,2,"likely_false_sharing"],["0x600000","[unknown]",0,1,2,"true_sharing"]]' <json
	json_is '[.contended_lines[0].uses[] | [.line_offset, .tid, .symbol]]' '[[0,7,"first"],[8,8,"second"]]' <json
	run -0 ptdecode mem
	[[ $output == *$'Line 0x402100: likely false sharing, by few samples\n  2 HITMs in 5 samples of 2 threads on 2 CPUs'* ]]
	grep -E '^ +8 +2 +2 +0 +8 +401100 +second$' <<<"$output"
}

@test "sharing is true only as far as threads meet at bytes that are written" {
	# One line each: read by two beside a writer, two counters and a rare reader, and both kinds.
	pebs addr,data_src,cpu <<-EOF
		sample data_src=$L1_STORE addr=0x402008 tid=7 cpu=0 times=30
		sample data_src=$L1_LOAD addr=0x402000 tid=8 cpu=1 times=30
		sample data_src=$L1_LOAD addr=0x402000 tid=9 cpu=2 times=30
		sample data_src=$L1_STORE addr=0x402040 tid=7 cpu=0 times=30
		sample data_src=$L1_STORE addr=0x402048 tid=8 cpu=1 times=30
		sample data_src=$L1_LOAD addr=0x402048 tid=9 cpu=2
		sample data_src=$L1_STORE addr=0x402080 tid=7 cpu=0 times=10
		sample data_src=$L1_STORE addr=0x402080 tid=8 cpu=1 times=10
		sample data_src=$L1_STORE addr=0x402088 tid=9 cpu=2 times=10
	EOF
	ptdecode mem --json | json_is '[.contended_lines[] | [.sharing, .also_false_sharing]]' \
		'[["likely_false_sharing",null],["likely_false_sharing",null],["true_sharing",true]]'
}

@test "uses are by function, and instructions are not" {
	pebs addr,data_src,cpu <<-EOF
		sample data_src=$HITM_LOAD ip=0x401000 step=4 addr=0x402148 tid=7 cpu=0 times=2
		sample data_src=$L1_LOAD ip=0x401004 addr=0x402148 tid=8 cpu=1
	EOF
	ptdecode mem --json | jq '.contended_lines[0]' >json
	json_is '[.uses[] | [.tid, .loads]]' '[[7,2],[8,1]]' <json
	json_is '[.instructions[] | [.ip.address, .data, .data_offset, .tids, .cpus]]' \
		'[["0x401004","counters",72,[7,8],2],["0x401000","counters",72,[7],1]]' <json
}

@test "an unrolled loop does not hide the store that it contends with" {
	pebs addr,data_src,cpu <<-EOF
		sample data_src=$HITM_LOAD ip=0x401000 step=4 addr=0x402100 tid=7 cpu=0 times=20
		sample data_src=$L1_STORE ip=0x401100 addr=0x402100 tid=8 cpu=1
	EOF
	[[ $(ptdecode mem) == *' 401100  second'*'in 11 more'* ]]
}

@test "an instruction that is not exact is counted and marked" {
	pebs addr,data_src <<-EOF
		sample data_src=$HITM_LOAD ip=0x401004 addr=0x402100 exact=0 times=3
		sample data_src=$L1_LOAD ip=0x401008 addr=0x402100
	EOF
	ptdecode mem --json --sort ip |
		json_is '[.total, .rows[], .contended_lines[0].instructions[] | .inexact]' '[3,3,null,3,null]'
	run -0 ptdecode mem --sort ip
	[[ $output == *'not exact in 75.00%'*'~401004'*' 401008'*'~401004'*'~ not exact'*'build with -g'* ]]
}

@test "IBS is recognised by the PMU's name, whatever its number" {
	for numbers in '9 10' '10 9'; do
		read -r op fetch <<<"$numbers"
		sampled <<-EOF
			pmu ibs_op $op
			pmu ibs_fetch $fetch
			event op type=$op config=0x9186a config1=256 period=0
			event fetch type=$fetch config=$((1 << 57))
			sample times=2
		EOF
		ptdecode report --json | json_is '[.events[] | .source, .total]' '["ibs_op",200000,"ibs_fetch",0]'
		[[ $(ptdecode info) == *micro-ops*'missed L3'*'256 cycles'*'no total'*randomised* ]]
	done
}

@test "three precise events are IBS on AMD, and PEBS on Intel" {
	events=('event a type=0 precise=2' 'event b config=0x76 precise=1' 'event c config=0xc1 precise=1'
		'event d type=0' 'event e config=0x1c1 precise=1' sample)
	printf '%s\n' 'cpuid AuthenticAMD,25,1,1' "${events[@]}" | sampled
	ptdecode report --json | json_is '[.events[] | .source, (.explanation[0] | values | split(" ")[-1])]' \
		'["ibs_op","cycles","ibs_op","cycles","ibs_op","micro-ops","counter","counter"]'
	printf '%s\n' 'cpuid GenuineIntel,6,85,4' "${events[@]}" | sampled
	ptdecode report --json | json_is '.events[0].source' '"pebs"'
}

@test "raw IBS registers give the table that PEBS gives, and an invalid RIP is kept as inexact" {
	build_app
	# Capabilities, CTL, RIP, DATA, DATA2, DATA3, linear and physical address
	sampled <<-EOF
		cpuid AuthenticAMD,25,17,1
		pmu ibs_op 9
		event op type=9 fields=raw,cpu
		$APP_MAPS
		sample ip=0x401000 raw=0x881,0x60000,0x401000,0,0x03,0x12c00160081,0x402010,0x5010
		sample ip=0x401100 raw=0x881,0x60000,0x401200,$((1 << 38)),0x13,0x31960092,0x402110,0x5110
		sample ip=0x401000 raw=0x881,0x60000,0x401000,0,0,0,0,0
		sample ip=0x401000 raw=0x881,0x60000
	EOF
	ptdecode mem --json --sort op,level,data,symbol >json
	json_is '[.rows[] | [.op, .level, .data, .symbol, .latency.max]]' \
		'[["load","RAM","table","first",300],["store","unknown","counters","second",null]]' <json
	json_is '[.not_recorded, .quality.ibs_inexact, .quality.ibs_bad_registers]' '[{},1,1]' <json
	ptdecode script --json | jq -s '.[1:3]' |
		json_is 'map([.ip, .exact_ip, .ibs.rip, .ibs.miss_latency, .ibs.store, .ibs.counts])' \
			'[["0x401000",true,"0x401000",300,false,"cycles"],["0x401100",false,null,null,true,"cycles"]]'
}

@test "erratum 1197: a fetch at address 0 is inexact" {
	printf '%s\n' 'cpuid AuthenticAMD,25,1,1' 'pmu ibs_fetch 9' 'event f type=9' sample 'sample ip=1' | sampled
	ptdecode report --json | json_is '[.events[0].samples, .quality.ibs_inexact]' '[2,1]'
}
