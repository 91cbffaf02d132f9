#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# "make test" counts each case once, and lets no failure slip through.

# shellcheck source=/dev/null
. build/selftests/kselftest/ktap_helpers.sh

# name | exit status | passed, failed and skipped | output, ";" ending a line
mapfile -t cases <<'EOF'
flat|0|1 0 1|1..2;ok 1 a;ok 2 b # SKIP why
plan_last|0|1 0 0|ok 1 a;1..1
failure|1|1 1 0|1..2;ok 1 a;not ok 2 b
failure_with_status_0|0|0 1 0|1..1;not ok 1 a
all_skipped|0|0 0 1|1..0 # SKIP why
silence|0|0 1 0|
no_plan|0|1 1 0|ok 1 a
short_of_plan|0|1 1 0|1..2;ok 1 a
leak_after_last_case|1|1 1 0|1..1;ok 1 a;LeakSanitizer
crash|134|1 1 0|1..3;ok 1 a
bail_out|134|0 1 0|1..3;not ok /a - ERROR;Bail out!
time_out|124|1 1 0|1..1;ok 1 a
kernel_warning|125|1 1 0|1..1;ok 1 a;ronic-vm: the kernel reported: WARNING
comment|0|1 0 0|1..1;# ok so far;ok 1 a
crlf|0|1 0 0|1..1\r;ok 1 a\r
nested|0|3 0 1|1..2;# 1..3;# ok 1;# ok 2;# ok 3 # SKIP;ok 1 x;# 1..1;# ok 1;ok 2 y
nested_failure|0|1 1 0|1..1;# 1..2;# ok 1 a;# not ok 2 b;not ok 1 x # exit=1
nested_failure_hidden|0|0 1 0|1..1;# 1..1;# not ok 1 a;ok 1 x
nested_crash|0|1 1 0|1..1;# 1..1;# ok 1 a;not ok 1 x # exit=139
nested_short_of_plan|0|1 1 0|1..1;# 1..2;# ok 1 a;ok 1 x
nested_no_plan|0|1 1 0|1..1;# ok 1 a;ok 1 x
nested_skip|0|0 0 1|1..1;# 1..0 # SKIP;ok 1 x # SKIP
failure_then_crash|0|0 2 0|1..2;# 1..1;# not ok 1 a;not ok 1 x;not ok 2 y
indented|0|2 0 0|1..1;  1..2;  ok 1 a;  ok 2 b;ok 1 x
twice_nested|0|1 1 0|1..1;# 1..1;# # 1..2;# # ok 1;# # not ok 2;# not ok 1;not ok 1
panic_in_nested|125|1 1 0|1..2;# 1..2;# ok 1 a;Kernel panic
EOF

ktap_print_header
ktap_set_plan "${#cases[@]}"
for case in "${cases[@]}"; do
	IFS='|' read -r name status expected output <<<"$case"
	counted=$(printf '%b\n' "${output//;/\\n}" |
		awk -v status="$status" -f scripts/tap.awk 2>/dev/null)
	if [[ $counted == "$expected" ]]; then
		ktap_test_pass "$name"
	else
		ktap_print_msg "counted $counted, expected $expected"
		ktap_test_fail "$name"
	fi
done
ktap_finished
