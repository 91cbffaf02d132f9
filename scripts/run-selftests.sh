#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# run-selftests.sh [OPTION...]: in a guest, run the kselftests with these
# options of run_kselftest.sh. Exits with 2 if the kernel complained.

set -euo pipefail

# Bad page, oops, warning and soft lock-up, in tainted-kernels.rst.
readonly BAD_TAINT=$((1 << 5 | 1 << 7 | 1 << 9 | 1 << 14))

# The kernel's runner takes no spaces in its path, and reopens /dev/stdout.
dir=$(mktemp -d)
chmod 755 "$dir"
cp -r "$(dirname "$0")/../build/selftests/." "$dir"
"$dir/run_kselftest.sh" "$@" 2>&1 | cat

complaint='WARNING:|BUG:|Oops|UBSAN:|blocked for more than|rcu: INFO:'
log=$(dmesg)
if (($(</proc/sys/kernel/tainted) & BAD_TAINT)) ||
	grep -qE "\] ($complaint)" <<<"$log"; then
	echo "# the kernel complained:"
	grep -m1 -A35 -E "\] ($complaint)" <<<"$log" || tail -n 35 <<<"$log"
	exit 2
fi
