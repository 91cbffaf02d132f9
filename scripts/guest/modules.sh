#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# modules.sh external SOURCE OBJECTS WORK OUT [MAKE-ARG...]
# modules.sh grafted SOURCE OBJECTS OUT [MAKE-ARG...]
#
# Build the driver and the selftests' modules for the kernel that has these
# source and object directories, and install them in OUT. External modules are
# built in WORK. A kernel that we are grafted into builds them as its own.

set -euo pipefail

readonly MODULES=(driver/ronic.ko selftests/kmod/ronic_{selftest,trouble}.ko)
readonly GRAFT=drivers/infiniband/hw/ronic

top=$(realpath "$(dirname "$0")/../..")
source=$(realpath "$2")
objects=$(realpath "$3")

kbuild()
{
	make --no-print-directory -C "$source" O="$objects" "$@"
}

# Kbuild writes beside the sources, so it gets links to them. BTF would take
# pahole, and time at every load.
build_external()
{
	mkdir -p "$built/selftests"
	cp -rsf "$top"/{Kbuild,driver} "$built"
	cp -rsf "$top/selftests/kmod" "$built/selftests"
	find "$built" -xtype l -delete
	kbuild M="$built" CONFIG_INFINIBAND_RONIC{,_SELFTEST}=m \
		CONFIG_DEBUG_INFO_BTF_MODULES= "$@" modules 2>&1 |
		sed -u "s|$built/||g"
}

build_grafted()
{
	kbuild olddefconfig
	kbuild "$@" "${MODULES[@]/#/$GRAFT/}"
}

# A guest may be reading the old file.
install_module()
{
	mkdir -p "$2"
	strip --strip-debug -o "$2/.new" "$built/$1"
	mv "$2/.new" "$2/${1##*/}"
}

if [[ $1 == external ]]; then
	built=$(realpath -m "$4") out=$5
	build_external "${@:6}"
else
	built=$objects/$GRAFT out=$4
	build_grafted "${@:5}"
fi
install_module "${MODULES[0]}" "$out"
for module in "${MODULES[@]:1}"; do
	install_module "$module" "$out/modules"
done
