#!/usr/bin/env bats
load common

@test "the page of view works in Chromium" {
	needs mixed
	"$ROOT"/tests/clients/view/{harness.py,kernel_test.py}
}
