#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# image.sh DIR: run in the tree, pack it as DIR/root.erofs.

set -euo pipefail

cd /
find bin etc home lib lib64 mnt opt root sbin srv usr var \
	-path opt/ronic -prune -o -print0 |
	/ronic/scripts/guest/pack.sh "$1/root.erofs"
