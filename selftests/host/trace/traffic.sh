#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# traffic.sh STEP...: in a guest with two NICs, make TLPs for a trace.

set -euo pipefail

# perftest PROGRAM [OPTION...]: from ronic1 to ronic0, with relaxed regions.
perftest()
{
	local run=("$@" -x 1 -F -n 64)

	"${run[@]}" -d ronic0 &
	until ss -Hltn sport 18515 | grep -q .; do
		kill -0 $!
		sleep 0.05
	done
	"${run[@]}" -d ronic1 localhost
	wait $!
}

for step; do
	case $step in
	write | send | read) perftest "ib_${step}_bw" -s 8192 ;;
	atomic) perftest ib_atomic_bw ;;
	ping) ping -c 1 -s 1400 -I eth1 192.0.2.1 ;;
	mrrs=2048)
		pci=$(realpath /sys/class/infiniband/ronic0/device)
		setpci -s "${pci##*/}" CAP_EXP+8.w=4000:7000
		;;
	*) exit 2 ;;
	esac
done
