# Answers from a session's index against those of a new session, which decodes from the start.
load common

# windows_agree FOLDER OPTION...: and some of the queries are cancelled.
windows_agree() {
	"$BUILD/tests/query/windows" --symfs "$1/symfs" "$1/perf.data" "${@:2}" | tee outcome
	grep -q '^0 differ, .* [1-9][0-9]* cancelled$' outcome
}

used_checkpoints() {
	grep -q ' [1-9][0-9]* from checkpoints' outcome
}

@test "real programs" {
	local case
	for case in kernel-cyc kernel-damaged overflow; do
		windows_agree "$BUILD/cases/$case" --windows 2 --chunk-size 8000 -j2
		used_checkpoints
	done
}

# bats test_tags=slow,no-sanitizer
@test "more windows of more programs, with small chunks and with few checkpoints" {
	local case
	for case in kernel kernel-cyc kernel-damaged multi overflow snapshot threads; do
		windows_agree "$BUILD/cases/$case" --seed 2 --chunk-size 1 -j3
		used_checkpoints
		windows_agree "$BUILD/cases/$case" --seed 3 --budget 60000 -j1
	done
}

@test "branches that do anything, in a thread that is on two CPUs at once" {
	local seed
	for seed in 1 2 3 5; do
		"$ROOT/tests/stacks/wild.py" "$seed" | scenario
		windows_agree . --seed "$seed" --windows 25 --chunk-size 1 -j1
		used_checkpoints
	done
	windows_agree . --chunk-size 300 --budget 3000000 -j2
	used_checkpoints
}

@test "the index is the same if the pass that sums up tracks builds it" {
	windows_agree "$BUILD/cases/kernel-damaged" --tracks --windows 2 --chunk-size 8000 -j2
	used_checkpoints
	"$ROOT/tests/stacks/wild.py" 1 | scenario
	windows_agree . --tracks --windows 25 --chunk-size 1 -j1
	used_checkpoints
}

@test "a child inherits the stack of a fork from before the checkpoint" {
	scenario <<-EOF
		set   noretcomp=1
		code  main:: call spawn; after: jmp *%rax
		      spawn:: mov \$57, %eax; syscall; forked: jmp *%rax; leave: ret
		task  app
		cpu   0 app
		trace psb+ tsc=1000; tip.pge main; tip.pgd
		      $(for time in {2..40}000; do echo -n "psb+ tsc=$time; "; done)
		      $(for time in {41..80}000; do echo -n "psb+ tsc=$time; tip.pge forked; tip.pgd; "; done)
		at    1500 fork child; 40500 switch child
	EOF
	ptdecode export --format folded --symfs symfs --time 90%-100% | grep 'main.*;spawn'
	# Only a window in which the child first runs needs the fork.
	windows_agree . --chunk-size 1 -j1 --only tree --windows 200
	used_checkpoints
}

@test "a window has no doubt about names from an earlier one" {
	scenario <<-EOF
		set   build-ids=none
		code  spin:: nop; test: jz done; done: syscall
		trace $(for time in {1..40}000; do
			echo -n "psb+ tsc=$time; tip.pge spin; tnt T; tip.pgd; "
			((time < 10000 || time > 20000)) || echo -n 'tip.pge test; tip done; '
		done)
	EOF
	ptdecode report --symfs symfs --time 30%-40% | grep 'spin \[uncertain\]'
	ptdecode report --symfs symfs --time 80%-90% | grep 'spin$'
	windows_agree . --windows 20 --chunk-size 1 -j1
}

@test "samples in many blocks of a file" {
	build_app
	sampled <<-EOF
		event cycles fields=ip,tid,time,period,chain
		$APP_MAPS
		$(for address in {0..299}; do
			echo "sample ip=$((0x401000 + address)) chain=$((0x401000 + address)),0x401204 times=40"
		done)
	EOF
	(($(wc -c <perf.data) > 8 * 65536))
	mkdir symfs
	windows_agree . --windows 20 -j1
}
