#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# tree.sh DIR: fill DIR with Debian 13. The files belong to the caller.

set -euo pipefail
# shellcheck source=scripts/bootstrap.sh
. "$(dirname "$0")/../bootstrap.sh"

bootstrap trixie "$1" --variant=apt \
	--include="$(words "$TOP/scripts/steps/tree.packages" | paste -sd,)" \
	--dpkgopt='path-exclude=/usr/share/man/*' \
	--dpkgopt='path-exclude=/usr/share/locale/*/*'

# Where scripts/in-tree puts the checkout and the later steps.
mkdir -p "$1/ronic" "$1/opt/ronic"
