#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The first process of the virtual machine in packages.sh.

export PATH=/usr/sbin:/usr/bin

# fact NAME COMMAND...
fact()
{
	if "${@:2}" >/run/output 2>&1; then
		echo "true $1"
	else
		tail -n 20 /run/output
		echo "false $1"
	fi
}

# prints PATTERN COMMAND...
prints()
{
	"${@:2}" | tee /dev/stderr | grep -E "$1"
}

# The runner's own status says nothing of the tests.
passes()
{
	prints "^ok 1 selftests: ronic: $1\$" \
		/usr/libexec/ronic-selftests/run_kselftest.sh --test "ronic:$1"
}

mount -t debugfs none /sys/kernel/debug
mount -t tmpfs none /tmp
ip link set lo up
/usr/lib/systemd/systemd-udevd --daemon
udevadm trigger --action=add --subsystem-match=pci
udevadm settle
echo

fact "udev loads the driver" test -d /sys/module/ronic
fact "it is the one that DKMS built" prints /updates/dkms/ modinfo -n ronic
fact "ronic-net-up brings the NICs up" ronic-net-up
fact "the provider finds a NIC" prints PORT_ACTIVE ibv_devinfo -d ronic1
fact "ronic-ctl reads a setting" prints '^typical$' ronic-ctl -d ronic0 get profile
for test in atomics cq_kernel cq_resource device ethernet port; do
	fact "the selftest $test passes" passes "$test"
done
echo "end of init.sh"

echo o >/proc/sysrq-trigger
sleep 60
