# Call trees and latencies that workers have had a hand in, against those of one thread that follows every step.
load common

# equals_stepwise FOLDER ARGUMENT...
equals_stepwise() {
	local work words=("${@:2}" --quiet --symfs "$1/symfs" "$1/perf.data")
	"$BUILD/tests/stacks/ptdecode-stepwise" "${words[@]}" -j1 >followed
	(($(wc -c <followed) > 1000))
	for work in -j1 '-j2 --chunk-size 1' '-j5 --chunk-size 10000'; do
		# shellcheck disable=SC2086 # options and their values
		ptdecode "${words[@]}" $work | cmp - followed
	done
}

@test "real programs" {
	local case
	for case in multi kernel-cyc kernel-damaged kernel-fork-exec overflow unwinding exceptions jit; do
		echo "$case"
		equals_stepwise "$BUILD/cases/$case" report --tree --json --top all
	done
}

@test "call sites, owners and filters" {
	equals_stepwise "$BUILD/cases/kernel" export --format callgrind
	equals_stepwise "$BUILD/cases/cyc" report --tree --json --top all --sort cpu,tid,symbol
	equals_stepwise "$BUILD/cases/overflow" report --tree --json --top all --time 20%-40%,60%-100% --cpu 1
	equals_stepwise "$BUILD/cases/kernel-cyc" export --format folded --weight elapsed --time 20%-70%
}

@test "latencies of real programs" {
	local case
	for case in multi kernel-cyc kernel-damaged unwinding exceptions; do
		echo "$case"
		equals_stepwise "$BUILD/cases/$case" latency --json
	done
	equals_stepwise "$BUILD/cases/overflow" latency --json --time 20%-40%,60%-100% --cpu 1
}

@test "the slowest calls and their parts" {
	local case symbols
	for case in multi kernel-cyc; do
		symbols=$(ptdecode latency --json --quiet --symfs "$BUILD/cases/$case/symfs" "$BUILD/cases/$case/perf.data" |
			jq -r '[.functions[].symbol] | join(",")')
		equals_stepwise "$BUILD/cases/$case" latency --json --symbols "$symbols"
	done
}

@test "branches that do anything, in a thread that is on two CPUs at once" {
	local seed
	for seed in {1..6}; do
		echo "seed $seed"
		mkdir "$seed"
		"$ROOT/tests/stacks/wild.py" "$seed" | (cd "$seed" && scenario)
		equals_stepwise "$seed" report --tree --json --top all
		equals_stepwise "$seed" latency --json
		equals_stepwise "$seed" latency --json --top 40 --symbols main,work,leaf,shared,other,setjmp,handler
	done
}

@test "a recursion of one function that goes too deep" {
	scenario <<-EOF
		set noretcomp=1 tsc-ctc=10/1 mtc_period=0
		program /bin/app
		code main:: call *%rax; out: nop; deeper:: call *%rax; back: ret; leaf:: ret
		task app
		cpu 0 app
		trace psb; tsc 1000; tma 0; mode.exec 64; psbend; tip.pge main
		  $(printf 'tip deeper; %.0s' {1..4200}) tip leaf; mtc 1
		  $(printf 'tip back; %.0s' {1..4200}) tip.pgd out
	EOF
	equals_stepwise . latency --json
}

@test "of equally slow calls on two CPUs, the first to end comes first" {
	local cpu tick
	{
		echo 'set noretcomp=1 tsc-ctc=10/1 mtc_period=0
			program /bin/app
			code main:: call *%rax; back: jmp *%rax; leaf:: jmp *%rax; done: ret' | tr -d '\t'
		for cpu in 0 1; do
			echo "task app$cpu"
			echo "cpu $cpu app$cpu"
			echo 'trace psb; tsc 1000; tma 0; mode.exec 64; psbend; tip.pge main'
			for tick in {1..40}; do
				echo "  tip leaf; mtc $tick; tip done; tip back; tip main"
				((tick % 8)) || echo '  psb; mode.exec 64; fup main; psbend'
			done
		done
	} | scenario
	equals_stepwise . latency --json --symbols leaf --top 60
}
