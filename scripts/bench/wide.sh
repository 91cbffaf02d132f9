#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The less usual interfaces and sizes, against rxe and siw.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# both LABEL OP [ARG...]: the rate of short messages, and the bandwidth of long.
both()
{
	versus "$1, 64 B, thousands/s" higher k_per_s "$2" 64 "${@:3}"
	versus "$1, 64 KiB, MiB/s" higher mib_per_s "$2" $((64 * KIB)) "${@:3}"
}

# tool DEVICE COMMAND ARG...
tool()
{
	ronic-bench "$2" "$1" "${@:3}"
}

# posting LABEL STYLE
posting()
{
	versus "$1, 64 B, us" lower tool post "$2" 64
	versus "$1, 64 KiB, us" lower tool post "$2" $((64 * KIB))
}

loopback()
{
	pages ordinary
	add_peers

	heading 'Other interfaces' ronic rxe siw lead
	both 'UC WRITE' write -c UC
	both 'SEND to an SRQ' send --use-srq
	versus 'UD SEND, 64 B, us' lower typical_us send 64 -c UD
	versus 'UD SEND, 4 KiB, us' lower typical_us send 4096 -c UD
	versus 'Inline SEND, 64 B, us' lower typical_us send 64 -I 64
	SHORTER=4 versus 'SEND with -e, 64 B, us' lower typical_us send 64 -e
	versus 'READ, 64 B, us' lower typical_us read 64
	versus 'Fetch and add, us' lower typical_us atomic 8
	versus 'WRITE, 4099 B, MiB/s' higher mib_per_s write 4099
	versus 'WRITE, MTU 1024, 64 KiB, MiB/s' higher mib_per_s write \
		$((64 * KIB)) -m 1024
	posting 'WRITE by ibv_wr_*' qp-ex
	posting 'WRITE with cq_ex' cq-ex
	posting 'WRITE of 32 SGEs' sges
	versus 'Register 4 KiB, us' lower tool register $((4 * KIB))
	versus 'Register 100 MiB, us' lower tool register $((100 * MIB))
	versus 'Register 1 GiB, us' lower tool register $((1024 * MIB))
	versus 'Create and connect 100 QPs, us each' lower tool connect 100
	versus 'Create and connect 1000 QPs, us each' lower tool connect 1000
}

# platform LABEL DEVICE SERVER_DEVICE
platform()
{
	local bandwidth latency

	pages ordinary
	SERVER_DEVICE=$3 SHORTER=4
	bandwidth=$(medians mib_per_s "$2" write $((64 * KIB)))
	latency=$(medians typical_us "$2" send 64)
	row "$1" "$bandwidth" "$latency"
}

host()
{
	in_guest -- "$SELF" loopback

	heading 'WRITE 64 KiB and SEND 64 B' MiB/s us
	in_guest --nics 2 -- "$SELF" platform 'From one NIC to another' ronic0 ronic1
	in_guest --nics 2 --rxe-guest 0 -- "$SELF" platform \
		'The same, rxe on virtio-net' rxe0 rxe1
	in_guest --iommu -- "$SELF" platform 'Behind an IOMMU' ronic0 ronic0
	in_guest --fabric axi -- "$SELF" platform 'On AXI' ronic0 ronic0
}

main "$@"
