#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# A device, driver and provider of different versions say which to update.

PROVIDERS=$PWD/build/versions
GUEST=$PWD/selftests/host/versions/guest.sh

# shellcheck source=launcher/lib.sh
. selftests/host/launcher/lib.sh

cp "$PROVIDERS"/*.so "$GUEST" .
vm --nics 2 -- ./guest.sh

# told CASE PATTERN: that case was refused, with such a message.
told()
{
	grep -qE "^$1: refused: .*$2" out
}

check 'the same versions work together' grep -q '^same: accepted' out
check 'an older provider' told 'older provider' \
	'driver has ABI version [1-9][0-9]* and the provider 0: update the provider'
check 'a newer provider' told 'newer provider' \
	'driver has ABI version [0-9]+ and the provider 1000: update the driver'
check 'an older device' told 'older device' \
	'device has interface version [0-9]+ and the driver [0-9]+: update QEMU'
check 'a newer device' told 'newer device' \
	'device has interface version [0-9]+ and the driver [0-9]+: update the driver'
check 'no RDMA device is left' said 'devices: 0'
finish
