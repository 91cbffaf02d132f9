#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# siw.sh SOURCES DIR: build Soft-iWARP, which Debian's kernel leaves out and
# the benchmarks compare with.

set -euo pipefail

cp -r "$1/linux/drivers/infiniband/sw/siw" /tmp
make -C /usr/lib/modules/*/build -j"$(nproc)" M=/tmp/siw CONFIG_RDMA_SIW=m
strip --strip-debug -o "$2/siw.ko" /tmp/siw/siw.ko
