#!/usr/bin/env bats
# Where time goes, against the samples that the guest's own timer took.
load common

# "COST FUNCTION" for folded stacks. The timer cannot sample code that runs with interrupts off,
# which is mostly its own handler and the switch of tasks. So the first counts for the function that
# it interrupted, and the second as one. A function that turns them on again gets the samples that
# had to wait, so it may have more than its time, but not fewer.
as_sampled() {
	sed -E 's/_\[[a-z]+\]//g; s/;asm_sysvec_apic_timer_interrupt[^ ]*//; s/;__schedule;[^ ]*/;__schedule/' |
		awk '{ cost = $NF; sub(/ [0-9]+$/, ""); sub(/.*;/, ""); sum[$0] += cost }
			END { for (name in sum) print sum[name], name }'
}

@test "the ten functions with most time have it in the samples too, within sampling error" {
	needs sampled
	decode export sampled --format folded --event cpu-clock --weight samples | as_sampled >samples.txt
	decode export sampled --format folded --weight time | as_sampled | sort -nr >times.txt
	head -n 10 times.txt | awk 'NR == FNR { samples[$2] = $1; next } {
		expected = $1 / 50000
		print $2, "should have", expected, "samples and has", samples[$2] + 0
		if ($2 !~ /_unlock_irq/ || samples[$2] < expected)
			wrong += (samples[$2] - expected) ^ 2 > 4 ^ 2 * expected
	} END { exit wrong || FNR != 10 }' samples.txt -
}

stubs_take_no_time() {
	decode report "$1" --json --top all >flat
	grep -q '@plt\|_thunk' flat && jq -e '[.events[0].rows[] | select(.symbol | test("@plt$|^__x86_.*thunk|^(its|call_depth)_return_thunk|^__(pfx|SCT)_"))] |
		all(.self_ns // 0 == 0)' flat
}

@test "thunks and other stubs take no time" {
	holds_for_all_but stubs_take_no_time no-kcore
}

@test "the functions that wait have the same time in a report, a tree and a timeline" {
	needs mixed
	decode report mixed --json --top all >flat
	decode export mixed --format folded --weight time >stacks
	decode latency mixed --json --top all >calls
	for name in native_safe_halt clear_page_erms; do
		own=$(jq --arg name $name '[.events[0].rows[] | select(.symbol | endswith($name)).self_ns] | add' flat)
		((own > 1000000))
		awk -v own="$own" "/$name"'(_\[inferred\])? [0-9]+$/ { sum += $NF }
			END { print sum, own; exit (sum / own - 1) ^ 2 > 0.01 ^ 2 }' stacks
		jq -e --arg name $name --argjson own "$own" '[.functions[] |
			select(.symbol | test("^(pv_)?" + $name)).total_ns] | add > 0.9 * $own' calls
	done
}

@test "a task that sleeps is off the CPU, however it was traced" {
	needs mixed task
	for name in $(cases_but '' | grep -x 'mixed\|task\|user\|per-thread'); do
		decode latency "$name" --json --top all |
			jq -e '.functions[] | select(.symbol == "__nanosleep") | .off_cpu_ns > 0.9 * .total_ns'
	done
}

@test "each tenth of a trace has instructions, though the records begin long before" {
	needs mixed
	for tenth in 1 10; do
		decode report mixed --json --time "10%/$tenth" | jq -e '.events[0].total > 0'
	done
}

# Where the kernel is traced, so is the code between a switch and its records, and after an exit.
@test "elapsed time is that of the records, and has the ten naps of a millisecond" {
	needs user task
	decode report user --weight elapsed --sort tid,symbol --json |
		"$ROOT/tests/cli/lifetimes.py" "$RECORDINGS/user" 400
	for name in $(cases_but '' | grep -x 'user\|task\|mixed\|per-thread'); do
		decode export "$name" --format folded --weight elapsed |
			awk '/;naps;.*;\[off CPU\] / { sum += $NF } END { print sum; exit sum < 10e6 || sum > 11e6 }'
	done
}
