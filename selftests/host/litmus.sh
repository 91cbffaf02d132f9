#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The litmus tests that need a platform of their own, or set the profile.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

ktap_print_header
ktap_set_plan 2
ktap_test_result four_root_ports in_guest --nics 2 \
	--root-port default,default,8086:6f04,1022:1a01 -- \
	litmus -F disabled_at_boot
ktap_test_result no_relaxed_ordering in_guest --nics 2 --no-relaxed-ordering -- \
	litmus -f disabled_at_boot
ktap_finished
