#!/usr/bin/env bats
load common

@test "the page of view works in Chromium" {
	needs mixed record-trigger-as-user
	"$ROOT"/tests/clients/view/{harness.py,kernel_test.py}
}
