#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# qemu.sh VARIANT SOURCE DIR: compile stock QEMU, and keep what it takes to
# compile one more device and link it in:
#
#   stock.o, libqemuutil.a  the emulator
#   include/                its generated headers
#   cflags                  the flags of a PCI device

set -euo pipefail

source=$2/qemu out=$3 options=()
export PYTHONPATH=$2/python/usr/lib/python3/dist-packages

[[ $1 != sanitized ]] || options=(--enable-asan --enable-ubsan -Doptimization=1)

# configure wants the device list in the source tree, so work on a copy.
cp -r "$source" "$out/src"
cp "$(dirname "$0")/qemu.devices" \
	"$out/src/configs/devices/x86_64-softmmu/ronic.mak"

mkdir "$out/obj"
cd "$out/obj"
../src/configure --target-list=x86_64-softmmu \
	--without-default-features --without-default-devices \
	--with-devices-x86_64=ronic \
	--enable-tcg --enable-kvm --enable-virtfs --enable-attr \
	--enable-malloc-trim --enable-trace-backends=log \
	--disable-qom-cast-debug --disable-debug-info --disable-werror \
	--disable-download --disable-docs --disable-install-blobs \
	--with-pkgversion=ronic "${options[@]}"
ninja qemu-system-x86_64

# ninja_inputs TARGET: the objects that TARGET is made from.
ninja_inputs()
{
	ninja -t query "$1" | sed -n 's/^ *\([^ |]*\.o\)$/\1/p'
}

ninja_inputs qemu-system-x86_64 >objects
device=$(grep gen_pcie_root_port objects)
# For qemu-device/qemu/tcg_int3.c.
ld -r --wrap=helper_raise_interrupt -o "$out/stock.o" @objects
ninja_inputs libqemuutil.a >objects
ar rcs "$out/libqemuutil.a" @objects

rsync -rm --include='*/' --include='*.h' --exclude='*' . "$out/include"

ninja -t commands -s "$device" |
	sed -E -e 's/^cc //; s/ -MD .*//; s/ -fdiagnostics-color=\w+//' \
		-e 's/ (-I|-iquote |-isystem )[^/ ][^ ]*//g' \
		-e "s|$out/src|$source|g" >"$out/cflags"

cd "$out"
rm -rf obj src
