#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What RO and IDO buy when memory stalls, beside what the settings predict.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

SIZE=$((64 * KIB))
EVERY_MIB=8
TIMES_US=(250 1000)

# How much can be issued behind a stalled write: the port's credits without RO,
# and with it perftest's window of 128 messages.
STRICT_WINDOW_MIB=1
RELAXED_WINDOW_MIB=8

# predict MIB_PER_S STALL_US WINDOW_MIB
predict()
{
	calc %.0f "$EVERY_MIB / ($EVERY_MIB / $1 + max(0, $2 / 1e6 - $3 / $1))"
}

# stall US: on ronic0 only; 0 for never.
stall()
{
	ronic-ctl -d ronic0 set "stall-every=$(($1 ? EVERY_MIB : 0))M" \
		"stall-time=$1us"
}

# one_nic LABEL WINDOW_MIB [ARG...]
one_nic()
{
	local free stalled us

	stall 0
	free=$(medians mib_per_s ronic0 write "$SIZE" "${@:3}")
	for us in "${TIMES_US[@]}"; do
		stall "$us"
		stalled=$(medians mib_per_s ronic0 write "$SIZE" "${@:3}")
		row "$1, $us us every $EVERY_MIB MiB" "$free" "$stalled" \
			"$(predict "$free" "$us" "$2")"
	done
}

# Set IDO Request Enable in each NIC's Device Control 2.
enable_ido()
{
	local function

	for function in /sys/bus/pci/drivers/ronic/0*; do
		setpci -s "${function##*/}" CAP_EXP+28.w=100:100
	done
}

strict_on()
{
	SHORTER=2 mib_per_s "$1" write "$SIZE" --disable_pcie_relaxed
}

# Keep ronic0 busy until the guest stops.
start_neighbour()
{
	local command=(ib_write_bw -d ronic0 -x 1 -F -s "$SIZE" -p 9999
		--disable_pcie_relaxed --run_infinitely)

	"${command[@]}" &>/dev/null &
	await_listener $! 9999
	"${command[@]}" localhost &>/dev/null &
	sleep 2
	kill -0 $! || die "the load on ronic0 has stopped"
}

two_nics()
{
	local us=${TIMES_US[-1]} free stalled

	stall 0
	start_neighbour
	free=$(medians strict_on ronic1)

	stall "$us"
	stalled=$(medians strict_on ronic1)
	row "no IDO, $us us every $EVERY_MIB MiB" "$free" "$stalled" \
		"$(predict "$free" "$us" "$STRICT_WINDOW_MIB")"

	# It also gets the CPU time that its stalled neighbour leaves.
	enable_ido
	stalled=$(medians strict_on ronic1)
	row "IDO, $us us every $EVERY_MIB MiB" "$free" "$stalled" ">= $free"
}

guest()
{
	pages ordinary

	heading 'WRITE 64 KiB, MiB/s' 'no stalls' stalls predicted
	one_nic strict "$STRICT_WINDOW_MIB" --disable_pcie_relaxed
	one_nic relaxed "$RELAXED_WINDOW_MIB"

	heading 'The same, strict, beside a stalled NIC' 'no stalls' stalls predicted
	two_nics
}

host()
{
	in_guest --nics 2 -- "$SELF" guest
}

main "$@"
