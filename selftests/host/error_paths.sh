#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Each command to the device fails in turn, and nothing is left behind.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

ktap_print_header
ktap_set_plan 1
ktap_test_result commands in_guest -- error_paths -v command
ktap_finished
