#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# sources.sh DIR: unpack what the build uses of QEMU, rdma-core and Linux.

set -euo pipefail

out=$1
mkdir -p "$out"/apt/lists/partial "$out/linux"
cd "$out/apt"

sed -n 'p; s/^deb /deb-src /p' /etc/apt/sources.list >sources.list
apt=(apt-get -o "Dir::Etc::SourceList=$PWD/sources.list"
	-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD"
	-o APT::Sandbox::User=root -o Debug::NoLocking=true)
"${apt[@]}" update --error-on=any
"${apt[@]}" source --download-only qemu rdma-core
"${apt[@]}" download linux-source-6.12

dpkg-deb --fsys-tarfile linux-source-*.deb |
	tar -xO ./usr/src/linux-source-6.12.tar.xz | xz -dT0 |
	tar -x -C ../linux --no-same-owner --strip-components=1 --wildcards \
		--no-wildcards-match-slash \
		'*/LICENSES' \
		'*/drivers/infiniband/sw/siw' \
		'*/drivers/pci/quirks.c' \
		'*/scripts/'{checkpatch.pl,const_structs.checkpatch,spelling.txt} \
		'*/tools/'{include,scripts} \
		'*/tools/testing/selftests/'{'kselftest*',lib.mk,run_kselftest.sh}
dpkg-source --no-check -x qemu_10.0*.dsc ../qemu
dpkg-source --no-check -x rdma-core_56*.dsc ../rdma-core

cd ..
rm -rf apt ./*.tar.*
