#!/usr/bin/env bats
# The server of `view`. tests/clients/view has the tests of its page.
load common
load stacked

# serve ARGUMENT...: starts it, and sets SERVER, URL, PORT and TOKEN.
serve() {
	rm -f address
	mkfifo address
	env ptdecode view "$@" >address 2>messages 3>&- <"${INPUT:-/dev/null}" &
	SERVER=$!
	read -r URL <address
	[[ $URL =~ ^http://127\.0\.0\.1:([0-9]+)/([0-9a-f]{32})/$ ]]
	PORT=${BASH_REMATCH[1]} TOKEN=${BASH_REMATCH[2]}
}

stop() {
	local server=$SERVER
	SERVER=''
	kill "$server"
	wait "$server"
}

teardown() {
	[[ ! ${SERVER-} ]] || stop || return
	finish_test
}

get() {
	curl --silent --noproxy '*' --path-as-is --globoff "$@"
}

status_of() {
	get --output body --write-out '%{http_code}' "$@"
}

@test "view serves its page on 127.0.0.1 alone, under a new token each time" {
	serve --no-open "${DEMO[@]}"
	[[ $(get "$URL") == '<!doctype html>'* ]]
	get "${URL}view/page/main.js" | cmp - "$ROOT/view/page/main.js"
	get "${URL}api/info" | json_is '[.hasTrace, .samples]' '[true,0]'
	[[ $(get --location "${URL%/}") == '<!doctype html>'* ]]
	printf -v port ':%04X$' "$PORT"
	[[ $(awk -v port="$port" '$2 ~ port && $4 == "0A" { print $2 }' /proc/net/tcp) == 0100007F:* ]]

	port=$PORT old=$URL
	run -1 ptdecode view --no-open --port "$port" "${DEMO[@]}"
	[[ $output == *"cannot listen on 127.0.0.1:$port: "*'choose another --port'* ]]
	stop
	serve --no-open --port "$port" "${DEMO[@]}"
	[[ $PORT == "$port" && $(status_of "$old") == 403 ]]
}

@test "view refuses a request without the token, or with a foreign Host or Origin" {
	serve --no-open "${DEMO[@]}"
	for path in '' api/info view/page/main.js "${TOKEN%?}/" "${TOKEN%?}x/" "${TOKEN}0/" "x/$TOKEN/"; do
		[[ $(status_of "http://127.0.0.1:$PORT/$path") == 403 && $(<body) != *"$TOKEN"* ]]
	done
	for header in Host: 'Host: '{example.org,localhost.example.org,127.0.0.1:80@example.org,127.0.0.10} \
		'Origin: '{null,http://example.org,http://127.0.0.1:1,"https://127.0.0.1:$PORT"}; do
		[[ $(status_of -H "$header" "${URL}api/info") == 40[03] ]]
	done
	# As through `ssh -L 9:127.0.0.1:PORT`.
	for host in localhost:9 127.0.0.1:9 '[::1]:9' localhost; do
		[[ $(status_of -H "Host: $host" -H "Origin: http://$host" "${URL}api/info") == 200 ]]
	done
}

@test "view forbids its page all that is not its own, and a Referer" {
	serve --no-open "${DEMO[@]}"
	get --output body --dump-header headers "$URL"
	grep "^Content-Security-Policy: default-src 'none'; script-src 'self';.*frame-ancestors 'none'" headers
	grep '^Referrer-Policy: no-referrer' headers
	grep '^Cache-Control: no-store' headers
	run -1 grep -i 'unsafe\|^Access-Control' headers
}

@test "view serves no file by name, and refuses what is bad or huge" {
	echo secret | tee list >view.js
	serve --no-open "${DEMO[@]}"
	for path in view.js ../view.js "$PWD/view.js" view/page/../../view.js view/page/%2e%2e/site.c api/ api/info/x; do
		[[ $(status_of "$URL$path") == 404 ]]
	done
	for query in from=-1 from=1e3 to=99999999999999999999 'from=2&to=1' threads=1,,2 threads=77777 cpus=x \
		serial= "$(printf 'a&%.0s' {1..100})"; do
		[[ $(status_of "${URL}api/verdict?$query") == 400 ]]
	done
	[[ $(status_of "${URL}api/activity?buckets=8192&cpus=$(seq -s, 256)") == 200 ]]
	[[ $(status_of "${URL}api/activity?buckets=8192&cpus=$(seq -s, 257)") == 400 ]]
	[[ $(status_of --data @list "${URL}api/info") == 405 ]]
	printf 'url = "%s?%0200000d"' "$URL" 0 >long-address
	[[ $(status_of --config long-address) != 200 ]]
	# It does not wait for the rest of a body.
	[[ $(status_of --request GET --data x -H 'Content-Length: 99999999999' "$URL") != 200 ]]
	[[ $(status_of "${URL}api/info") == 200 ]]
}

@test "the browser's command line has a ticket, which works once, and not the token" {
	mkfifo opened
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho "$1" >opened\n' >browser
	chmod +x browser
	BROWSER=./browser serve "${DEMO[@]}"
	read -r ticket <opened
	[[ $ticket == "http://127.0.0.1:$PORT/"?* && $ticket != *"$TOKEN"* ]]
	if ((EUID == 0)); then
		[[ $(setpriv --reuid 65534 curl -qs --noproxy '*' -o /dev/null -w '%{http_code}' "$ticket") == 403 ]]
	fi
	[[ $(get --output body --write-out '%{redirect_url}' "$ticket") == "$URL" ]]
	[[ $(status_of "$ticket") == 403 ]]
}

@test "view says so if the browser fails" {
	BROWSER=false serve "${DEMO[@]}"
	timeout 60 sh -c 'until grep "the browser has failed" messages; do sleep 0.01; done'
	[[ $(status_of "$URL") == 200 ]]
}

@test "view takes the filters and the inputs that report takes" {
	two_threads
	INPUT=perf.data serve --no-open --symfs symfs --comms app --time +100ns,+500ns -
	get "${URL}api/info" | json_is '[.filters, .window]' '[[{"name":"comms","value":"app"}],[100,500]]'
	get "${URL}api/verdict" | json_is '[.isComplete, .problems]' '[true,[]]'
	stop
	serve --no-open --raw-pt raw/cpu0.pt --images raw/images.txt
	get "${URL}api/verdict" | json_is .isComplete true
	stop
	serve --no-open
	get "${URL}api/verdict" | jq -e '.isComplete == false and any(.problems[]; .hint | test("--symfs"))'
}

@test "a trace without times has none in view, though its records have" {
	scenario <<-'EOF'
		code    start:: nop; syscall
		trace   psb+; tip.pge start; tip.pgd
	EOF
	serve --no-open --symfs symfs
	get "${URL}api/info" | json_is '[.hasTimes, .duration]' '[false,0]'
	# So only the number of instructions can bound the size of an answer.
	thread=$(get "${URL}api/threads" | jq '.threads[0].id')
	tracks="${URL}api/tracks?threads=$thread&axis=instructions&resolution=1"
	get "$tracks&last=100" | json_is '[.resolution, .tracks[0].instructions]' '[1,2]'
	get "$tracks" | json_is '[.resolution > 1, .tracks[0].instructions]' '[true,2]'
}

@test "view says what is wrong before it prints an address" {
	two_threads
	run -1 --separate-stderr ptdecode view --no-open absent.data
	[[ ! $output ]]
	run -2 ptdecode view --no-open --port 65536
	[[ $output == *'from 0 to 65535'* ]]
	run -2 ptdecode view --no-open -o address
	run -2 ptdecode view --no-open --time 0%-10%,30%-40%
	[[ $output == *'one window'* ]]
	run -1 ptdecode view --no-open --time 50,60
	[[ $output == *'outside the recording'* ]]
}

@test "only view loads libmicrohttpd" {
	LD_DEBUG=files LD_DEBUG_OUTPUT=loaded ptdecode report "${DEMO[@]}"
	grep 'libc\.so' loaded.*
	run -1 grep 'microhttpd\|gnutls' loaded.*
}
