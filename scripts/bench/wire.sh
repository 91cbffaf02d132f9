#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Two guests on one Unix socket: ronic, rxe on virtio-net, and bare frames.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

SERVER=guest1

frame_us()
{
	on_server ronic-bench pong eth0 &
	ronic-bench ping eth0 2000
	wait $!
}

# guest DEVICE SHORTER: guest 0 drives both sides.
guest()
{
	pages ordinary
	((RONIC_RANK == 0)) || return 0

	SHORTER=$2 medians mib_per_s "$1" write $((64 * KIB))
	SHORTER=$2 medians typical_us "$1" send 64
	SHORTER=$2 medians typical_us "$1" send 64 -e
	medians frame_us
}

# figures DEVICE SHORTER [OPTION...]
figures()
{
	in_guest --guests 2 "${@:3}" -- "$SELF" guest "$1" "$2" | sed 's/^\[guest0\] //'
}

host()
{
	local labels=('WRITE 64 KiB, MiB/s' 'SEND 64 B, polled, us'
		'SEND 64 B, with -e, us' 'A bare frame on the netdev, us')
	local better=(higher lower lower lower) lines ronic rxe i

	lines=$(figures ronic0 8)
	mapfile -t ronic <<<"$lines"
	lines=$(figures rxe0 2 --rxe-guest 0 --rxe-guest 1)
	mapfile -t rxe <<<"$lines"

	heading 'Between two guests' ronic rxe lead
	for i in "${!labels[@]}"; do
		row "${labels[i]}" "${ronic[i]}" "${rxe[i]}" \
			"$(lead "${better[i]}" "${ronic[i]}" "${rxe[i]}")"
	done

	heading 'ronic against the quicker bare frame' ratio
	for i in 1 2; do
		row "${labels[i]%, us}" \
			"$(calc %.2fx "${ronic[i]} / min(${ronic[3]}, ${rxe[3]})")"
	done
}

main "$@"
