#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# rdma-core.sh SOURCES DIR: gather the private headers that a provider needs,
# and the helpers that rdma-core links into each of its own.

set -euo pipefail

cmake -S "$1/rdma-core" -B /tmp/build -G Ninja -DCMAKE_BUILD_TYPE=Release \
	-DNO_MAN_PAGES=1 -DNO_PYVERBS=1 -DCMAKE_INSTALL_PREFIX=/usr \
	-DCMAKE_INSTALL_SYSCONFDIR=/etc
ninja -C /tmp/build kern-abi ccan_pic rdma_util_pic

cp -rL /tmp/build/include "$2"
cp /tmp/build/{ccan/libccan_pic.a,util/librdma_util_pic.a} "$2"
