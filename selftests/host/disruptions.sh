#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Resets, removals and failures of a NIC under traffic.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

ktap_print_header
ktap_set_plan 1
ktap_test_result disruptions in_guest --profile hostile --nics 2 -- disruptions
ktap_finished
