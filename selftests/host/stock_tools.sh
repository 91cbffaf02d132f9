#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Debian's own RDMA tools run in every profile.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

ktap_print_header
ktap_set_plan 1
ktap_test_result stock_tools in_guest -- stock_tools.sh
ktap_finished
