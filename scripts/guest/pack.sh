#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# pack.sh IMAGE: run in a tree, pack the files that standard input names,
# relative to / and each ended by a null byte, as an EROFS image.
#
# The image is not compressed: an emulated CPU reads faster than it inflates.

set -euo pipefail

# libibverbs loads every provider that is configured, at each program's start.
# Keep those whose device a guest can have.
wanted()
{
	sed -zE '\,^etc/libibverbs.d/,{ \,/(rxe|siw)\.driver$,!d }
		\,^(opt/ronic|var/lib/apt/lists|var/cache/apt)(/|$),d'
}

wanted | tar -c -C / --null --no-recursion --owner=0 --group=0 -T - |
	mkfs.erofs --quiet --tar=f --sort=none -x-1 "$1"
