#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# sources.sh DIR: unpack what the build uses of rdma-core and Linux.

set -euo pipefail
# shellcheck source=scripts/steps/apt.sh
. "$(dirname "$0")/apt.sh"

out=$1
mkdir "$out/linux"
open_archive "$out/apt"

linux_source |
	tar -x -C ../linux --no-same-owner --strip-components=1 --wildcards \
		--no-wildcards-match-slash \
		'*/LICENSES' \
		'*/drivers/infiniband/sw/siw' \
		'*/drivers/pci/quirks.c' \
		'*/scripts/'{checkpatch.pl,const_structs.checkpatch,spelling.txt} \
		'*/tools/'{include,scripts} \
		'*/tools/testing/selftests/'{'kselftest*',lib.mk,run_kselftest.sh}

apt-get source --download-only rdma-core/trixie
dpkg-source --no-check -x rdma-core_56*.dsc ../rdma-core

cd ..
rm -rf apt ./*.tar.*
