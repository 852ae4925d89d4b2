#!/usr/bin/env bats
load ../cli/common

@test "the page of view works in Chromium" {
	mapfile -t files < <(find "$ROOT/tests/clients/view" -name '*_test.py' ! -name kernel_test.py)
	"$ROOT/tests/clients/view/harness.py" "${files[@]}"
}
