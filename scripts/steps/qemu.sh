#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# qemu.sh SOURCES DIR: compile stock QEMU from DIR/src into DIR/obj.

set -euo pipefail

out=$2

# configure wants the device list in the source tree, so work on a copy.
cp -r "$1/qemu" "$out/src"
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
	--with-pkgversion=ronic
ninja qemu-system-x86_64
