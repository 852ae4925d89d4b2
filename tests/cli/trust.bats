#!/usr/bin/env bats
# A binary is believed if nothing speaks against it, marked if it is in doubt, and else refused.
# shellcheck disable=SC2154
# bats file_tags=slow
load common
load trust

SPIN='for (volatile long i = 0; i < 20000000; i++);'

# build OUTPUT NAME [OPTION...]: a program that spends its time in NAME
build() {
	gcc -O1 -xc - -o "$1" "${@:3}" <<<"__attribute__((noinline)) void $2(void) { $SPIN } int main(void) { $2(); }"
}

# `loader STEP FUNCTION...` runs each shell command, and then that function of plugin.so.
build_plugins() {
	for name in first second; do
		gcc -O1 -shared -fPIC -xc - -o $name.so <<<"void $name(void) { $SPIN }"
	done
	mkdir kept
	cp first.so kept/plugin.so
	gcc -xc - -o loader <<-'EOF'
		#include <dlfcn.h>
		#include <stdlib.h>
		int main(int count, char **words)
		{
			for (int i = 1; i < count && !system(words[i]); i += 2) {
				void *plugin = dlopen("./plugin.so", RTLD_NOW);
				((void (*)(void))dlsym(plugin, words[i + 1]))();
				dlclose(plugin);
			}
		}
	EOF
}

@test "a library that was replaced while it was recorded does not take its successor's names" {
	build_plugins
	record ./loader 'mv first.so plugin.so' first 'mv second.so plugin.so' second
	is_doubted '[unknown],second' replaced -d plugin.so
	is_believed first,second -d plugin.so --binary kept/plugin.so
	ptdecode pack -q -o partial.tar.zst
	ptdecode pack -q -o whole.tar.zst --binary kept
	is_doubted '[unknown],second' replaced -d plugin.so partial.tar.zst
	is_believed first,second -d plugin.so whole.tar.zst
	as_if_from_elsewhere
	is_doubted '[unknown],second' replaced -d plugin.so
}

@test "nor does it where the recording has no build-ids" {
	build_plugins
	record -z ./loader 'mv first.so plugin.so' first 'mv second.so plugin.so' second
	is_doubted '[unknown],second' inode -d plugin.so
	[[ $(names -d plugin.so --binary kept) == 'first [uncertain],second' ]]
}

@test "a library that was written over between two loads is in doubt" {
	build_plugins
	record ./loader 'cp first.so plugin.so' first 'sleep 0.5; cp second.so plugin.so' second
	is_doubted 'second [uncertain]' replaced -d plugin.so
}

@test "the build-id that perf lists is not that of a program which was rebuilt before it ended" {
	build app ran
	build next never
	mkdir kept
	cp app kept
	record sh -c './app; mv next app'
	is_doubted '[unknown]' replaced -d app
	is_believed ran -d app --binary kept
	ptdecode pack -q -o partial.tar.zst
	ptdecode pack -q -o whole.tar.zst --binary kept
	is_doubted '[unknown]' replaced -d app partial.tar.zst --binary app
	is_believed ran -d app whole.tar.zst
}

@test "a program that was built and run within the recording is believed" {
	build original ran
	# A cp that stalls for half the time between the runs looks like a file written over.
	record sh -c 'cp original app; ./app; sleep 0.5; ./app'
	is_believed ran -d app
}

@test "the same build is believed after it was installed again" {
	build app ran
	record -N ./app
	cp app copy
	mv copy app
	is_believed ran -d app
}

@test "without a build-id, each way of putting another file at the path is noticed" {
	build ran ran
	build older never
	for change in 'mv other app:inode' 'cp older app:newer' 'rm app; cp older app:newer'; do
		rm -f app
		cp ran app
		cp -p older other
		record -z ./app
		is_believed ran -d app
		eval "${change%:*}"
		is_doubted '[unknown]' "${change#*:}" -d app
		is_doubted '[unknown]' "${change#*:}" -d app --symfs /
		is_doubted '[unknown]' "${change#*:}" -d app --binary .
	done
	rm app
	cp ran app
	record -z ./app
	cp -p older app
	is_doubted 'never [uncertain]' newer -d app
}

@test "the inode still tells after the recording was copied" {
	build app ran
	record -z -o original.data ./app
	build app never
	cp original.data perf.data
	is_doubted '[unknown]' inode -d app
}

@test "so does the time since boot" {
	build app ran
	build other never
	record -z -o original.data ./app
	# That bound is late by the time that the kernel took to start its clocks.
	outlast_drift 0
	for _ in {1..30}; do
		sleep 0.5
		cp other app
		cp original.data perf.data
		[[ $(names -d app) == never ]] || break
	done
	is_doubted '[unknown]' newer -d app
}

@test "a file that was restored from an archive is in doubt, and one dated in the future is not" {
	build app ran
	touch -d '+1 hour' app
	record -z ./app
	is_believed ran -d app
	touch app
	record -z ./app
	tar cf app.tar app
	mv app gone
	tar xf app.tar
	is_doubted 'ran [uncertain]' inode -d app
}

@test "a copy needs neither the inode nor the time of its original" {
	build app ran
	record -z ./app
	mkdir -p copies "root$PWD"
	cp app copies
	cp app "root$PWD"
	rm app
	is_believed ran -d app --binary copies
	is_believed ran -d app --symfs root
	as_if_from_elsewhere
	cp copies/app .
	is_believed ran -d app
}

@test "a file that was moved is known by its inode, and two of one name are in doubt" {
	mkdir -p moved builds/{debug,release}
	build app ran -Wl,--build-id=none
	cp app builds/release
	SPIN=${SPIN/2/3} build builds/debug/app never -Wl,--build-id=none
	record -z ./app
	[[ $(names -d app --binary builds) == ran ]]
	mv app moved/renamed
	is_doubted 'never [uncertain]' several -d app --binary builds
	# Only a generation makes the number of an inode unique, and not every file system has them.
	if lsattr -v moved/renamed; then
		is_believed ran -d app --binary moved
	fi
}

@test "a caller that was rebuilt lends no name, in any view of stacks" {
	gcc -O1 -shared -fPIC -xc - -o libspin.so <<<"void spin(void) { $SPIN }"
	caller() {
		gcc -O1 -xc - -L. -lspin -Wl,-rpath,"$PWD",-z,now -o app <<<"void spin(void); volatile int s;
			__attribute__((noinline)) void $1(void) { spin(); s = 1; } int main(void) { $1(); }"
	}
	caller ran
	record -z --call-graph dwarf,2048 -c 500000 ./app
	run -0 --separate-stderr ptdecode report --strict --callers spin
	[[ $output == *ran* ]]
	caller never
	for command in 'report --callers spin' 'report --children' script 'export -f folded' 'export -f chrome'; do
		# shellcheck disable=SC2086
		run -3 --separate-stderr ptdecode $command --strict
		[[ $output != *never* && $stderr == *"$PWD/app is probably not what ran"* ]]
	done
	run -3 ptdecode check --symbols spin
	rm app
	run -3 ptdecode check --symbols spin
	[[ $output == *'app is missing'* ]]
	run -0 ptdecode check --dsos libspin.so
}

@test "two builds with one build-id are told apart" {
	id=-Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567
	build one never -g $id -Wl,-z,max-page-size=0x10000
	build two ran -g $id
	record -o one.data ./one
	record ./two
	is_believed ran -d two
	mv two kept
	rm -r ".debug$PWD/two"
	is_doubted '[unknown]' mapping -d two
	is_believed ran -d two --binary one --binary kept
}

@test "the output of an optimiser that keeps build-ids takes no names from its sibling" {
	# Like BOLT's: the same id and layout, with the functions in another order.
	sibling() {
		gcc -O1 -fno-toplevel-reorder -Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567 -xc - -o app <<-EOF
			__attribute__((noinline)) void $1(void) { $SPIN }
			__attribute__((noinline)) void $2(void) { $SPIN }
			int main(void) { ran(); }
			__asm__(".section .note.bolt_info, \"\"; .long 0");
		EOF
	}
	sibling never ran
	record ./app
	for options in -N --buildid-mmap; do
		sibling ran never
		record $options ./app
		is_believed ran -d app
	done
	sibling never ran
	[[ $(names -d app) == 'never [uncertain]' ]]
}

@test "a debug file with the build-id and another layout is not used" {
	id=-Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567
	build other never -g $id -O0
	objcopy --only-keep-debug other other.debug
	build app ran -g $id
	objcopy --only-keep-debug app app.debug
	strip app
	record -N ./app
	[[ $(names -d app --binary other.debug) == 0x* ]]
	is_believed ran -d app --binary other.debug --binary app.debug
}

@test "a deleted program is found under the name that it had, and its successor is not" {
	gcc -O1 -xc - -o app <<<"#include <stdio.h>
		#include <unistd.h>
		__attribute__((noinline)) void ran(void) { $SPIN }
		int main(void) { unlink(\"app\"); fclose(stdout); for (alarm(120);;) ran(); }"
	mkdir -p kept "root$PWD"
	cp app kept
	cp app "root$PWD"
	pid=$(./app 3>&- & echo $!)
	record -p "$pid" -- sleep 0.2
	is_believed ran -d 'app (deleted)' --binary "/proc/$pid/exe"
	kill "$pid"
	run -3 ptdecode report --strict
	[[ $output == *'under the name that it had, with --binary'* ]]
	is_believed ran -d 'app (deleted)' --binary kept/app
	is_doubted 'ran [uncertain]' replaced -d 'app (deleted)' --symfs root
	build app never
	[[ $(names -d 'app (deleted)') == '[unknown]' && $(names -d 'app (deleted)' --binary app) == '[unknown]' ]]
}

@test "a vdso without a build-id is this machine's only under the same kernel" {
	gcc -O1 -xc - -o app <<<'#include <time.h>
		int main(void) { struct timespec t; for (int i = 0; i < 3000000; i++) clock_gettime(CLOCK_MONOTONIC_COARSE, &t); }'
	for option in --buildid-mmap -z; do
		record $option ./app
		run -0 ptdecode check --strict -d '[vdso]'
		[[ $(names -d '[vdso]') != *unknown* ]]
		ptdecode pack -q -o bundle
		is_believed "$(names -d '[vdso]')" -d '[vdso]' bundle
		as_if_from_elsewhere
		run -3 ptdecode check -d '[vdso]'
		[[ $output == *'ptdecode pack'*'[vdso] is missing'* ]]
	done
}

@test "a kallsyms must have the start and the length of the recorded kernel" {
	scenario <<-'EOF'
		code   start:: nop
		kernel stored=kallsyms
		code   alpha:: .skip 0x40ab; beta:: nop; ret
		trace  psb+
		at     5 sample beta
	EOF
	sed 's/^ffffffff81/ffffffff9a/' kallsyms >rebooted
	is_believed beta --kallsyms rebooted
	sed 's/^ffffffff8100\(.*_etext\)/ffffffff8101\1/' kallsyms >longer
	sed 's/^ffffffff81000000/ffffffff81000010/' kallsyms >shifted
	for other in longer shifted; do
		is_doubted '[unknown]' kernel --kallsyms $other
	done
	grep _text kallsyms >short
	grep -v _etext rebooted >endless
	is_doubted 'beta [uncertain]' boot --kallsyms endless
	is_doubted '[unknown]' cut --kallsyms short
	[[ $(names --kallsyms /proc/kallsyms) == '[unknown]' ]]
}

@test "names from a file that the trace contradicts are marked, and can be filtered by" {
	trace() {
		scenario <<-EOF
			set    build-ids=none
			code   _Z4spinv:: nop; test: jz done; done: syscall
			trace  psb+; tip.pge _Z4spinv; tnt T; tip.pgd; $1
		EOF
	}
	trace ''
	mv perf.data sound.data
	trace 'psb+; tip.pge test; tip done'
	[[ $(names --symfs symfs -S spin) == 'spin [uncertain]' ]]
	[[ $(names --symfs symfs --children) == 'spin [uncertain]' ]]
	[[ $(names --symfs symfs -j1 perf.data sound.data) == $'spin [uncertain]\nspin' ]]
}
