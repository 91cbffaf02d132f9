#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# linux-debug.sh SOURCE DIR: build the debug kernel, all but our own modules.
# DIR gets as much of the object directory as it takes to build those.

set -euo pipefail

needs=(/ronic/scripts/guest/kernel.config /ronic/selftests/config)
own=/ronic/scripts/steps/linux-debug.config

# scripts/guest-kernel uses the same path.
mkdir -p /tmp/linux
cd /tmp/linux
export KBUILD_BUILD_USER=ronic KBUILD_BUILD_HOST=ronic

sed '/RONIC/!s/=m$/=y/' "${needs[@]}" | cat - "$own" >wanted
make -C "$1" O="$PWD" KCONFIG_ALLCONFIG="$PWD/wanted" allnoconfig
if ! /ronic/scripts/guest/lacks.sh .config wanted; then
	echo "Kconfig dropped these options: their dependencies are not met"
	exit 1
fi

# DMA debugging warns if a cache line is mapped twice, which matters only where
# DMA is not coherent. Any two memory regions in one page do that, and Linux 7
# has attributes to say so. Kbuild prefers a source in the object directory.
mkdir -p kernel/dma
sed '/^static .* active_cacheline_\(insert\|remove\)(/,/^}/ {
	s/entry->direction == DMA_TO_DEVICE/dev_is_dma_coherent(entry->dev)/
}' "$1/kernel/dma/debug.c" >kernel/dma/debug.c

make -C "$1" O="$PWD" -j"$(nproc)" CONFIG_INFINIBAND_RONIC= bzImage modules

rsync -a --include={/scripts,/tools,/arch/x86/tools}'/***' --include=/vmlinux.o \
	--exclude={'*.[oa]','.*.[oa].cmd','.tmp*','vmlinux.bin*',compressed/} ./ "$2"
ln -sfn "../${1##*/}" "$2/source"
