#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# A guest may patch code that another of its CPUs is running.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

ktap_print_header
ktap_set_plan 1
ktap_test_result code_patching in_guest --cpus 2 -- code_patching
ktap_finished
