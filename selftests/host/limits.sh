#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The device's limits: reached, and not exceeded.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

ktap_print_header
ktap_set_plan 2
ktap_test_result limits in_guest --nics 2 -- limits
ktap_test_result longest_message in_guest --nics 2 --memory 3G -- longest_message
ktap_finished
