#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# A short run of each fuzzer, from no corpus. A seed gives the same inputs every
# time.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

# fuzzer NAME
fuzzer()
{
	local output

	output=$(scripts/fuzzer "$1" "-seed=${SEED:-1}" -runs=1500 2>&1) &&
		grep -q '^Done 1500 runs' <<<"$output" && return
	grep -vE '^#[0-9]' <<<"$output" | sed 's/^/# /'
	return 1
}

mapfile -t names < <(scripts/fuzzer --list)
ktap_print_header
ktap_set_plan "${#names[@]}"
for name in "${names[@]}"; do
	ktap_test_result "$name" fuzzer "$name"
done
ktap_finished
