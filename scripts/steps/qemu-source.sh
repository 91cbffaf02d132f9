#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# qemu-source.sh VERSION DIR: unpack the newest QEMU VERSION.x as DIR/qemu,
# and as DIR/python the modules that it needs beyond the tree's.

set -euo pipefail
# shellcheck source=scripts/steps/apt.sh
. "$(dirname "$0")/apt.sh"

if [[ $1 == 10.0 ]]; then
	open_archive "$2/apt"
else
	open_archive "$2/apt" backports
	unpack_packages ../python python3-{pycotap,qemu-qmp}
fi

full=$(apt-cache showsrc --only-source qemu | sed -n 's/^Version: //p' |
	grep -F ":$1." | sort -V | tail -n 1) || {
	echo "Debian no longer has QEMU $1"
	exit 1
}
apt-get source --download-only "qemu=$full"
dpkg-source --no-check -x qemu_*.dsc ../qemu

cd ..
rm -rf apt ./*.tar.*

# QEMU 10.0's TLB knows an MMIO region by its index in the memory map, and looks
# that up in the map of the moment. If another CPU has just changed the map, the
# access reaches the wrong device or aborts QEMU. Keep the pointer, as 11.1 does.
cd qemu
if grep -q 'iotlb_to_section(cpu, xlat' accel/tcg/cputlb.c; then
	sed -i 's/^    hwaddr xlat_section;/& MemoryRegionSection *section;/' \
		include/hw/core/cpu.h
	sed -i -e 's/full->xlat_section = .*;/& full->section = section;/' \
		-e '/^io_prepare(/s/hwaddr xlat/CPUTLBEntryFull *full/' \
		-e '/= io_prepare(/s/full->xlat_section/full/' \
		-e '/^io_prepare(/,/^}/ {
			s/iotlb_to_section(.*)/full->section/
			s/(xlat &/(full->xlat_section \&/
		}' accel/tcg/cputlb.c
	grep -q 'full->section = section' accel/tcg/cputlb.c
fi
