#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# run-selftests.sh [OPTION...]: in a guest, run the kselftests with these
# options of run_kselftest.sh. ronic-vm watches the kernel's log.

set -euo pipefail

# The kernel's runner takes no spaces in its path, and reopens /dev/stdout.
dir=$(mktemp -d)
chmod 755 "$dir"
cp -r "$(dirname "$0")/../build/selftests/." "$dir"
"$dir/run_kselftest.sh" "$@" 2>&1 | cat
