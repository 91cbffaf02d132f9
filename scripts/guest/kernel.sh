#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Run in the tree, fill DIR as scripts/guest-kernel describes.
#
# kernel.sh packaged ROOT DIR    from Debian's packages, unpacked in ROOT
# kernel.sh built OBJECTS DIR    from the directory that a kernel was built in
# kernel.sh initramfs INIT DIR   from INIT, and what either of those left
#
# A guest may be starting meanwhile, so files are replaced and not rewritten.

set -euo pipefail
shopt -s nullglob

boot_modules=(virtio_pci virtio_console virtio_blk erofs overlay 9pnet_virtio 9p
	rdma_ucm)
out=$3

# header OFFSET BYTES: a field of the x86 boot protocol's header.
header()
{
	od -An -j "$1" -N "$2" -t "u$2" "$packed"
}

# QEMU enters an unpacked kernel directly, by PVH.
unpack_image()
{
	local packed=$1 setup_sects payload_offset payload_length

	setup_sects=$(header 0x1f1 1)
	payload_offset=$(header 0x248 4)
	payload_length=$(header 0x24c 4)

	# The payload's last four bytes are its unpacked size.
	dd if="$packed" bs=1M iflag=skip_bytes,count_bytes status=none \
		skip=$(((setup_sects + 1) * 512 + payload_offset)) \
		count=$((payload_length - 4)) | zstd -qdfo "$out/image.new"
}

# What "make modules_install" would do, for the modules that have changed.
install_modules()
{
	local dir=$out/modules/$release module

	mkdir -p "$dir/kernel"
	find "$out/modules" -mindepth 1 -maxdepth 1 ! -name "$release" \
		-exec rm -r {} +
	sed 's/\.k\?o$/.ko/; s|^|kernel/|' modules.order >"$dir/modules.order"
	(cd "$dir" && find kernel -type f | { grep -vxFf modules.order || :; } |
		xargs -r rm)
	while read -r module; do
		[[ ${module#kernel/} -nt $dir/$module ]] || continue
		mkdir -p "$dir/${module%/*}"
		strip --strip-debug -o "$dir/$module" "${module#kernel/}"
	done <"$dir/modules.order"
	cp modules.builtin* "$dir"

	root=$(mktemp -d)
	mkdir "$root/lib"
	ln -s "$out/modules" "$root/lib/modules"
	depmod -b "$root" "$release"
}

# Inflating a module, checking its signature and parsing its BTF would take an
# emulated CPU longer than the rest of the load, so none of them is left to do.
# The modules are numbered in load order.
pack_boot_modules()
{
	local module copy n=100

	cd "$(mktemp -d)"
	mkdir modules
	modprobe -d "$root" -S "$release" --show-depends -a "${boot_modules[@]}" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >list
	while read -r module; do
		copy=modules/$((n++))-$(basename "$module" .xz)
		xz -dcf "$module" >"$copy"
		objcopy --remove-section=.BTF "$copy"
	done <list
	find modules | cpio --quiet -o -H newc -R 0:0 >"$out/modules.cpio"
}

# finish CONFIG
finish()
{
	sed -n 's/^CONFIG_HZ=//p' "$1" >"$out/hz.new"
	# Where IPv6 cannot be a module, modprobe does not know it as built in.
	! grep -qx CONFIG_IPV6=m "$1" || boot_modules+=(ipv6)
	pack_boot_modules
	mv "$out/hz.new" "$out/hz"
	mv "$out/image.new" "$out/image"
}

from_packages()
{
	local dirs=("$1"/usr/lib/modules/*)
	local images=("$1"/boot/vmlinuz-* "$1"/usr/lib/modules/*/vmlinuz)

	root=$1/usr release=${dirs[0]##*/}
	unpack_image "${images[0]}"
	finish "${dirs[0]}/build/.config"
}

from_objects()
{
	cd "$1"
	release=$(<include/config/kernel.release)
	# The PVH entry can call instrumented code before KASAN's shadow exists.
	if grep -qx CONFIG_PVH=y .config && ! grep -qx CONFIG_KASAN=y .config; then
		strip -o "$out/image.new" vmlinux
	else
		cp arch/x86/boot/bzImage "$out/image.new"
	fi
	install_modules
	finish .config
}

# The kernel unpacks one archive after another.
pack_initramfs()
{
	cd "$(mktemp -d)"
	cp "$1" init
	cpio --quiet -o -H newc -R 0:0 <<<init |
		cat "$out/modules.cpio" - >"$out/initramfs.new"
	mv "$out/initramfs.new" "$out/initramfs"
}

case $1 in
packaged) from_packages "$2" ;;
built) from_objects "$2" ;;
initramfs) pack_initramfs "$2" ;;
esac
