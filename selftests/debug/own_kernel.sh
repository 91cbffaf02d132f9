#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# --kernel DIR, with a copy of the debug kernel's O= directory for DIR.

DEBUG=$PWD/build/cache/linux-debug
# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh

listing()
{
	find linux -printf '%p %s %T@\n' | sort | cksum
}

cp -a "$DEBUG/." linux
ln -sfn "$(realpath "$DEBUG/source")" linux/source
before=$(listing)

vm --kernel linux -- sh -c 'uname -r; ip link add type dummy && echo on demand
	insmod /run/ronic/modules/ronic_selftest.ko && echo ours
	cat /sys/class/infiniband/ronic0/ports/1/state'
check "it boots" said "$(<linux/include/config/kernel.release)"
check "the driver works" said '4: ACTIVE'
check "the kernel's modules load on demand" said 'on demand'
check "the selftests' module loads" said ours
check "the directory is untouched" test "$(listing)" = "$before"

vm --kernel ./linux/ --print-qemu
check "nothing is done twice" test "$status" = 0 -a ! -s err
prepared=$(grep -o 'kernels/own-[0-9a-f]*' out | head -n 1)

# As if it had been built again, with one module fewer.
sed -i /dummy/d linux/modules.order
touch linux/arch/x86/boot/bzImage
vm --kernel linux -- modprobe dummy
check "a rebuilt kernel is noticed" ended 1 'Module dummy not found'

rm -r "${VM%/*}/${prepared:?}"
finish
