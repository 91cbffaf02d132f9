#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What --check costs.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

labels=('WRITE 64 KiB, MiB/s' 'WRITE 1024 KiB, MiB/s' 'WRITE 64 B, thousands/s'
	'SEND 64 B, us')

# A figure for each label.
guest()
{
	pages ordinary
	medians mib_per_s ronic0 write $((64 * KIB))
	medians mib_per_s ronic0 write "$MIB"
	medians k_per_s ronic0 write 64
	medians typical_us ronic0 send 64
}

host()
{
	local figures off on share i

	figures=$(in_guest -- "$SELF" guest)
	mapfile -t off <<<"$figures"
	# perftest has hazards of its own: it keeps rewriting one relaxed buffer.
	figures=$(in_guest --suppress <(echo '* ib_*') -- "$SELF" guest)
	mapfile -t on <<<"$figures"

	heading 'The checker' off on speed
	for i in "${!labels[@]}"; do
		if [[ ${labels[i]} == *us ]]; then
			share=$(percent "${off[i]}" "${on[i]}")
		else
			share=$(percent "${on[i]}" "${off[i]}")
		fi
		row "${labels[i]}" "${off[i]}" "${on[i]}" "$share"
	done
}

main "$@"
