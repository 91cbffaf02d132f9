#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Show ronic at work, in one boot. Fails if any claim here does not hold.

# shellcheck source=bench/lib.sh
. "$(dirname "$0")/bench/lib.sh"

# Linux lists this root port as one that mishandles relaxed ordering.
QUIRKY_PORT=8086:6f04

title()
{
	printf '\n%s\n' "$*"
}

show()
{
	printf '  %-24s %s\n' "$1" "$2"
}

device()
{
	local info

	info=$(ibv_devinfo -d ronic0)
	[[ $info == *PORT_ACTIVE* ]] || die "ronic0 is not active"
	title 'The device, as stock tools see it'
	show ibv_devinfo "$(awk '/hca_id|state:|active_mtu|link_layer/ {
		printf "%s%s%s", comma, /mtu/ ? "MTU " : "", $2; comma = ", " }' <<<"$info")"
}

# Few round trips: on a busy host, each waits for two spinning CPUs to run.
speed()
{
	local figure

	figure=$(pair ronic0 ibv_rc_pingpong -c -n 1000 | grep 'iters in')
	show ibv_rc_pingpong "$figure"
	figure=$(mib_per_s ronic0 write $((64 * KIB)))
	show ib_write_bw "$figure MiB/s with 64 KiB messages"
	figure=$(SHORTER=20 typical_us ronic0 send 64)
	show ib_send_lat "$figure us with 64 B messages"
}

# expect STATUS COMMAND...: show what it prints; it must end with STATUS.
expect()
{
	local output status=0

	output=$("${@:2}") || status=$?
	show "${*:2}" "$output"
	((status == $1)) || die "${*:2} ended with status $status, not $1"
}

depth()
{
	local output

	title 'The depth of a CQ is negotiated'
	output=$(cq_depth 100 ronic0)
	show 'cq_depth 100' "$output"
	[[ $output == *'granted 128' ]] || die "the CQ was not rounded up to 128"
}

ordering()
{
	ronic-ctl set profile=hostile

	title 'Polling the last byte of a relaxed buffer is a bug (profile hostile)'
	expect 1 last_byte_bug ronic0
	title 'Waiting for the completion is the fix'
	expect 0 last_byte_fixed ronic0
	title "Behind root port $QUIRKY_PORT the driver keeps relaxed ordering off"
	expect 0 last_byte_bug ronic1
}

guest()
{
	device
	speed
	depth
	ordering
}

host()
{
	echo 'Booting a Debian guest with ronic NICs...'
	in_guest --timeout 5m --root-port "default,$QUIRKY_PORT" -- "$SELF" guest
	title 'Try your own program: build/ronic-vm --profile hostile -- COMMAND'
}

main "$@"
