#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The cost of a completion on a CQ that many QPs share.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

QPS=10000

guest()
{
	local figures alone attached active

	figures=$(medians ronic-bench cq ronic0 "$QPS")
	read -r alone attached active <<<"$figures"

	heading 'A 64 B WRITE and its completion' ns ratio
	row '1 QP attached' "$alone"
	row "$QPS attached, 1 active" "$attached" \
		"$(calc %.2fx "$attached / $alone")"
	row "$QPS attached, all active in turn" "$active" \
		"$(calc %.2fx "$active / $alone")"
}

host()
{
	in_guest -- "$SELF" guest
}

main "$@"
