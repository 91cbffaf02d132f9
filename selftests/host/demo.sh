#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The demo checks its own claims. It must also fit on a screen.

# shellcheck source=lib.sh
. selftests/host/lib.sh

ktap_print_header
ktap_set_plan 2

output=$(scripts/demo.sh 2>&1)
ktap_test_result 'its claims hold' test $? = 0
echo "# ${output//$'\n'/$'\n# '}"
ktap_test_result 'it fits 80 by 24' \
	test "$(wc -l <<<"$output")" -le 24 -a "$(wc -L <<<"$output")" -le 80
ktap_finished
