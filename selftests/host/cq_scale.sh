#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The deepest CQ, and the most widely shared.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

ktap_print_header
ktap_set_plan 1
ktap_test_result cq_scale in_guest --memory 2G -- cq_scale
ktap_finished
