#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The guest's half of qemu_live.sh: run each line, and answer with its status.

eventually()
{
	for _ in {1..900}; do
		"$@" 2>/dev/null && return
		sleep 0.1
	done
	"$@"
}

prints()
{
	[[ $("${@:2}") == "$1" ]]
}

complains()
{
	"${@:2}" 2>&1 | grep -F -- "$1"
}

function_of()
{
	basename "$(realpath "/sys/class/infiniband/$1/device")"
}

pci_shows()
{
	lspci -vvs "$(function_of "$1")" | grep -F -- "$2"
}

port_becomes()
{
	eventually grep "$2" "/sys/class/infiniband/$1/ports/1/state"
}

bring_up()
{
	eventually test -e "/sys/class/infiniband/$1/ports/1" && ronic-net-up
}

logged()
{
	dmesg | grep -F -- "$1"
}

# Linux would restore the registers after its own FLR, and hide their values.
raw_flr()
{
	local function set after

	function=$(function_of ronic1)
	echo "$function" >/sys/bus/pci/drivers/ronic/unbind

	# No RO, 256-byte payloads, 4 KiB reads; both IDO enables.
	set=$(setpci -s "$function" CAP_EXP+8.w=5020 CAP_EXP+28.w=0300 \
		CAP_EXP+8.w CAP_EXP+28.w)
	after=$(setpci -s "$function" CAP_EXP+8.w=8000:8000 \
		CAP_EXP+8.w CAP_EXP+28.w)

	echo 1 >"/sys/bus/pci/devices/$function/remove"
	echo 1 >/sys/bus/pci/rescan
	echo "$set" "$after"
	ronic-net-up && [[ $set == $'5020\n0300' && $after == $'2030\n0000' ]]
}

# traffic ORDER...: for extended/traffic.c.
traffic()
{
	echo "$*" >&"${server[1]}" && read -ru "${server[0]}"
}

# The kernel wakes by itself as soon as all devices are suspended.
suspend_devices()
{
	echo 0 >/sys/module/suspend/parameters/pm_test_delay &&
		echo devices >/sys/power/pm_test && echo freeze >/sys/power/state
}

# The machine is reset while the NICs are at work.
crash()
{
	echo b >/proc/sysrq-trigger
}

coproc server { exec ./traffic; }

# The first answer is to the boot.
echo 0
while read -r line; do
	eval "$line" </dev/null >&2
	echo $?
done
