#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# linux-source.sh DIR: unpack Linux, and graft ronic into it as the top-level
# Kconfig describes. The graft is a link to /ronic, so every checkout finds its
# own driver there.

set -euo pipefail
# shellcheck source=scripts/steps/apt.sh
. "$(dirname "$0")/apt.sh"

open_archive "$1/apt"

# A third of the source is for hardware that no guest has.
linux_source |
	tar -x -C "$1" --no-same-owner --strip-components=1 \
		--exclude='*/drivers/gpu/drm/amd/include' \
		--exclude='*/arch/*/boot/dts' --exclude='*/Documentation/*/*'
cd "$1"
rm -rf apt

cd drivers/infiniband
ln -s /ronic hw/ronic
sed -i '\|^source ".*/hw/qib/Kconfig"|{p;s/qib/ronic/}' Kconfig
# shellcheck disable=SC2016 # make expands it
echo 'obj-$(CONFIG_INFINIBAND_RONIC) += ronic/' >>hw/Makefile
