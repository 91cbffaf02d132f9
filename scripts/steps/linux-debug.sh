#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# linux-debug.sh SOURCE DIR: build the debug kernel, all but our own modules.
# DIR gets as much of the object directory as it takes to build those.

set -euo pipefail

source=$1
needs=(/ronic/scripts/guest/kernel.config /ronic/selftests/config)
own=/ronic/scripts/steps/linux-debug.config

# amend FILE SED-SCRIPT: kbuild prefers a source in the object directory.
amend()
{
	mkdir -p "${1%/*}"
	sed "$2" "$source/$1" >"$1"
}

# scripts/guest-kernel uses the same path.
mkdir -p /tmp/linux
cd /tmp/linux
export KBUILD_BUILD_USER=ronic KBUILD_BUILD_HOST=ronic

sed '/RONIC/!s/=m$/=y/' "${needs[@]}" | cat - "$own" >wanted
make -C "$source" O="$PWD" KCONFIG_ALLCONFIG="$PWD/wanted" allnoconfig
if ! /ronic/scripts/guest/lacks.sh .config wanted; then
	echo "Kconfig dropped these options: their dependencies are not met"
	exit 1
fi

# DMA debugging warns if a cache line is mapped twice, which matters only where
# DMA is not coherent. Any two memory regions in one page do that, and Linux 7.3
# has attributes to say so.
amend kernel/dma/debug.c '/^static .* active_cacheline_\(insert\|remove\)(/,/^}/ {
	s/entry->direction == DMA_TO_DEVICE/dev_is_dma_coherent(entry->dev)/
}'

# With any driver, the core leaks the caller's task if it is refused a context.
file=drivers/infiniband/core/uverbs_std_types_device.c
grep -q rdma_restrack_put "$source/$file" ||
	amend $file 's/kfree(attrs->context);/rdma_restrack_put(\&attrs->context->res); &/'

make -C "$source" O="$PWD" -j"$(nproc)" CONFIG_INFINIBAND_RONIC= bzImage modules

rsync -a --include={/scripts,/tools,/arch/x86/tools}'/***' --include=/vmlinux.o \
	--exclude={'*.[oa]','.*.[oa].cmd','.tmp*','vmlinux.bin*',compressed/} ./ "$2"
ln -sfn "../${source##*/}" "$2/source"
