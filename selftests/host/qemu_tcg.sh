#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What one CPU of a guest may do to another's code and memory map.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

ktap_print_header
ktap_set_plan 2
ktap_test_result code_patching in_guest --cpus 2 -- code_patching
ktap_test_result remapping in_guest --cpus 2 --nics 2 -- remapping
ktap_finished
