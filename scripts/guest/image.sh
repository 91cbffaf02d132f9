#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# image.sh DIR: run in the tree, fill DIR with
#
#   root.erofs    the tree
#   vmlinux       its kernel, unpacked, for QEMU to enter by PVH
#   modules.cpio  the modules that every boot loads, numbered in load order

set -euo pipefail

BOOT_MODULES=(virtio_blk erofs overlay 9pnet_virtio 9p rdma_ucm)

out=$1
kernel=$(readlink -f /vmlinuz)
release=${kernel#*/vmlinuz-}

# header OFFSET BYTES: a field of the x86 boot protocol's header.
header()
{
	od -An -j "$1" -N "$2" -t "u$2" "$kernel"
}

unpack_kernel()
{
	local setup_sects payload_offset payload_length

	setup_sects=$(header 0x1f1 1)
	payload_offset=$(header 0x248 4)
	payload_length=$(header 0x24c 4)

	# The payload's last four bytes are its unpacked size.
	dd if="$kernel" bs=1M iflag=skip_bytes,count_bytes status=none \
		skip=$(((setup_sects + 1) * 512 + payload_offset)) \
		count=$((payload_length - 4)) | zstd -qdo "$out/vmlinux"
}

# Inflating a module, checking its signature and parsing its BTF would take an
# emulated CPU longer than the rest of the load, so none of them is left to do.
pack_modules()
{
	local module copy n=100

	cd "$(mktemp -d)"
	mkdir modules
	modprobe -S "$release" --show-depends -a "${BOOT_MODULES[@]}" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >list
	while read -r module; do
		copy=modules/$((n++))-$(basename "$module" .xz)
		xz -dc "$module" >"$copy"
		objcopy --remove-section=.BTF "$copy"
	done <list
	find modules | cpio --quiet -o -H newc -R 0:0 >"$out/modules.cpio"
}

unpack_kernel
pack_modules
cd /
find bin etc home lib lib64 mnt opt root sbin srv usr var \
	-path opt/ronic -prune -o -print0 |
	/ronic/scripts/guest/pack.sh "$out/root.erofs"
