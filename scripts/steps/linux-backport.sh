#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# linux-backport.sh VERSION DIR: unpack the latest stock kernel of that major
# and minor version from Debian's backports, with its headers and kbuild.

set -euo pipefail
# shellcheck source=scripts/steps/apt.sh
. "$(dirname "$0")/apt.sh"

open_archive "$2/apt" backports

# The signed image is the last of a release to reach the archive.
release=$(apt-cache pkgnames "linux-binary-$1" |
	sed -nE "s/^linux-binary-($1(\.[0-9]+)?\+deb13-amd64)$/\1/p" |
	sort -V | tail -n 1)
if [[ -z $release ]]; then
	echo "Debian's backports no longer have Linux $1" >&2
	exit 1
fi
unpack_packages "$2" -t trixie-backports linux-{binary,modules,headers}-"$release"

cd "$2"
rm -rf apt
depmod -b usr "$release"
