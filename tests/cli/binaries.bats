#!/usr/bin/env bats
# Finding binaries in container roots, in what `perf archive` writes, and through debuginfod.
# shellcheck disable=SC2154
load common

DEMO=$ROOT/testdata/demo

teardown() {
	[[ ! $server ]] || kill "$server"
	finish_test
}

rows() {
	ptdecode report -q --json --sort symbol,srcline "$@" | jq -c '.events[].rows'
}

finds_demo() {
	diff <(rows "$DEMO/perf.data" --symfs "$DEMO/symfs") <(rows "$DEMO/perf.data" "$@")
}

@test "links under a symfs are followed as if it were the root" {
	mkdir -p root/opt/v2 root/etc
	cp "$DEMO/symfs/demo" root/opt/v2/real
	ln -s /etc/alternative root/demo
	ln -s ../../../../opt/./current/real root/etc/alternative
	ln -s /opt/v2 root/opt/current
	finds_demo --symfs root
	finds_demo --symfs root/
}

@test "a link under a symfs does not lead to this machine, nor round for ever" {
	mkdir root
	cp "$DEMO/symfs/demo" outside
	for target in "$PWD/outside" ../outside /demo; do
		ln -sfn "$target" root/demo
		run --separate-stderr -1 ptdecode report --symfs root "$DEMO/perf.data"
		[[ $stderr == *'no code for /demo'* ]]
	done
	[[ $stderr == *'Too many levels of symbolic links'* ]]
}

@test "what perf archive writes serves as --buildid-dir" {
	echo 'int main(void) { for (volatile int i = 0; i < 30000000; i++); }' >spin.c
	gcc -g spin.c -o spin
	perf record -q -e cpu-clock:u -- ./spin
	perf archive
	mkdir cache
	tar -xf perf.data.tar.bz2 -C cache
	rm -r spin .debug
	[[ $(rows) != *'"main"'* ]]
	[[ $(rows --buildid-dir cache) == *'"main"'*spin.c:1* ]]
}

start_server() {
	local port

	port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	URL=http://127.0.0.1:$port
	LD_PRELOAD=$BUILD/tests/image/loopback.so \
		debuginfod -F -d :memory: -p "$port" "$1" >server.log 2>&1 3>&- &
	server=$!
	for _ in {1..600}; do
		DEBUGINFOD_URLS=$URL DEBUGINFOD_CACHE_PATH=$(mktemp -dp .) debuginfod-find debuginfo "$2" &&
			DEBUGINFOD_URLS=$URL DEBUGINFOD_CACHE_PATH=$(mktemp -dp .) debuginfod-find executable "$2" &&
			return
		sleep 0.1
	done
	return 1
}

from_debuginfod() {
	export DEBUGINFOD_CACHE_PATH=$PWD/downloads no_proxy=127.0.0.1
	mkdir served
	objcopy --only-keep-debug "$DEMO/symfs/demo" served/demo.debug
	objcopy -S "$DEMO/symfs/demo" served/demo
	start_server served "$(readelf -n served/demo | awk '/Build ID/ { print $3 }')"
}

@test "debuginfod supplies the executable and its debug file, but only when asked" {
	from_debuginfod
	DEBUGINFOD_URLS=$URL run -1 ptdecode report "$DEMO/perf.data"
	[[ ! -e downloads ]]
	grep -q "0100007F:$(printf %04X "${URL##*:}") 0*:0000 0A" /proc/net/tcp*
	finds_demo --debuginfod="$URL"
	rm -r downloads
	DEBUGINFOD_URLS=$URL ptdecode pack --debuginfod --symfs served "$DEMO/perf.data" -o bundle
	diff <(rows "$DEMO/perf.data" --symfs "$DEMO/symfs") <(rows bundle)

	kill "$server"
	wait "$server" || true
	server=
	rm -r downloads
	run --separate-stderr -1 ptdecode report --debuginfod="$URL" "$DEMO/perf.data"
	[[ $stderr == *'debuginfod: Connection refused'* ]]
}

@test "--debuginfod with no server is a usage error" {
	run --separate-stderr -2 ptdecode report --debuginfod "$DEMO/perf.data"
	[[ $stderr == *DEBUGINFOD_URLS* ]]
	run --separate-stderr -2 ptdecode report --debuginfod http://127.0.0.1 "$DEMO/perf.data"
	[[ $stderr == *"needs the '=': --debuginfod=http://127.0.0.1"* ]]
}

@test "debug information that cannot be had is named when lines are asked for" {
	warnings() {
		"$ROOT/tests/image/sample_everywhere.py" "$PWD/app" 5 >perf.data
		ptdecode report -o rows "$@" 2>&1
	}
	echo 'int main(void) { return 0; }' >app.c
	gcc -g -gsplit-dwarf -c app.c
	gcc app.o -o app
	[[ $(warnings --inline) != *app.dwo* ]]
	rm app.dwo
	[[ $(warnings --inline) == *'no app.dwo, so inlined functions may be missing'* ]]
	[[ $(warnings) != *app.dwo* ]]
}
