#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Have the NIC fetch a command from an address that no driver has mapped.

set -e

readonly CONTROL=0x08 CMD_BASE_LO=0x10 CMD_PRODUCER=0x18

function=$(basename "$(realpath /sys/class/infiniband/ronic0/device)")
echo "$function" >/sys/bus/pci/drivers/ronic/unbind
setpci -s "$function" COMMAND=6
read -r registers _ <"/sys/bus/pci/devices/$function/resource"

busybox devmem $((registers + CONTROL)) 32 1 # reset
busybox devmem $((registers + CMD_BASE_LO)) 32 0x1234000
busybox devmem $((registers + CMD_PRODUCER)) 32 1
for _ in {1..100}; do
	! dmesg | grep -q 'fault addr' || break
	sleep 0.1
done
