#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Each allocation fails in turn, and each command, and kmemleak finds nothing.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

error_paths()
{
	build/ronic-vm --timeout 800 --cpus 1 -- scripts/leak-check \
		build/selftests/ronic/error_paths 2>&1 | sed -u 's/^/# /'
	return "${PIPESTATUS[0]}"
}

ktap_print_header
ktap_set_plan 1
ktap_test_result error_paths error_paths
ktap_finished
