#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# In a guest with two NICs: a line for each pairing of versions.

# attempt NAME COMMAND...
attempt()
{
	local output verdict=accepted

	output=$("${@:2}" 2>&1) || verdict=refused
	echo "$1: $verdict: ${output//$'\n'/ }"
}

# rebind NIC older|newer: prints what the kernel has to say.
rebind()
{
	local driver=/sys/bus/pci/drivers/ronic address status=0

	address=$(basename "$(realpath "/sys/class/infiniband/$1/device")")
	echo "version=$2" >"/sys/kernel/debug/ronic/$1/settings/fault"
	echo "$address" >"$driver/unbind"
	dmesg --clear
	echo "$address" >"$driver/bind" || status=1
	dmesg
	return "$status"
}

attempt same ibv_devinfo -d ronic0
for age in older newer; do
	attempt "$age provider" env RDMAV_DRIVERS="$PWD/lib$age" ibv_devinfo -d ronic0
done
attempt 'older device' rebind ronic0 older
attempt 'newer device' rebind ronic1 newer
echo "devices: $(find /sys/class/infiniband -mindepth 1 | wc -l)"
