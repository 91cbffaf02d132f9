#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# layer.sh IMAGE PACKAGE...: run in a writable copy of the tree, install the
# packages and pack what that changes as IMAGE.

set -euo pipefail

image=$1
shift

# A file that is replaced gets another inode.
list_usr()
{
	find usr ! -type d -printf '%i %p\0' | sort -z
}

cd /
list_usr >/tmp/before

# No package starts its service here.
printf '#!/bin/sh\nexit 101\n' >/tmp/policy
install /tmp/policy /usr/sbin/policy-rc.d

apt=(apt-get -y -o APT::Sandbox::User=root -o APT::Cmd::Pattern-Only=true)
"${apt[@]}" --error-on=any update
DEBIAN_FRONTEND=noninteractive "${apt[@]}" install --no-install-recommends "$@"
apt-get distclean
rm /usr/sbin/policy-rc.d

{
	find usr -type d -print0
	list_usr | comm -z -13 /tmp/before - | cut -z -d ' ' -f 2-
	find etc opt srv var -path opt/ronic -prune -o -print0
} | /ronic/scripts/guest/pack.sh "$image"
