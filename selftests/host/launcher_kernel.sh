#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What --kernel refuses. selftests/debug/own_kernel.sh boots a directory.

NEEDS=$PWD/scripts/guest/kernel.config
# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh

# The options of a whole test run would change what a kernel needs.
unset RONIC_VM_OPTIONS

# refused NAME TEXT...
refused()
{
	vm --kernel 'my linux' -- true
	check "refuses $1" ended 125 "${@:2}"
}

# configure SED-SCRIPT: all that is needed, but for this edit.
configure()
{
	sed "$1" "$NEEDS" >'my linux/.config'
}

RONIC_VM_OPTIONS='' vm --print-qemu
check "6.12 is the default" grep -q kernels/6.12/image out
vm --kernel ' 6.12 ' --print-qemu
check "and can be named" grep -q kernels/6.12/image out

refused "what does not exist" "'my linux' is not 6.12, 7.3, debug or"
mkdir 'my linux'
refused "a directory with no configuration" 'has no .config' O=

configure '/EROFS/d; /PAGE_POOL/d; s/CONFIG_TMPFS=y/# CONFIG_TMPFS is not set/
	s/\(DEVTMPFS\)=y/\1=m/; s/# \(.*SIG_FORCE\).*/\1=y/'
refused "a configuration, naming all that it lacks" CONFIG_EROFS_FS=m \
	CONFIG_TMPFS=y CONFIG_DEVTMPFS=y CONFIG_PAGE_POOL=y CONFIG_VETH \
	'CONFIG_MODULE_SIG_FORCE is not set'
check "and nothing that it has" test "$(grep -c '^  .*CONFIG_' err)" = 5

configure ''
vm --kernel 'my linux' --iommu --rxe-guest 0 -- true
check "refuses a kernel that lacks what an option needs" \
	ended 125 CONFIG_INTEL_IOMMU=y CONFIG_RDMA_RXE=m CONFIG_VIRTIO_NET=m

configure '1i CONFIG_INFINIBAND_RONIC=y'
refused "a kernel with the driver built in" 'has ronic built in'

configure 's/=m/=y/'
refused "a kernel that is not built, but takes y for m" 'has no vmlinux'
touch 'my linux'/{vmlinux,Module.symvers,modules.order,modules.builtin}
refused "a kernel with neither PVH nor a bzImage" 'has no arch/x86/boot/bzImage'

configure '1i CONFIG_PVH=y'
mkdir -p 'my linux/include/config'
touch -d yesterday 'my linux/include/config/auto.conf'
refused "a kernel older than its configuration" 'configured after it was built'

touch 'my linux/include/config/auto.conf'
ln -s ../gone 'my linux/source'
refused "an O= directory whose source has gone" "built from $PWD/gone"

rm 'my linux/source'
mkdir 'my linux/scripts'
touch 'my linux/scripts/Kbuild.include'
configure '1i CONFIG_PVH=y\nCONFIG_CC_VERSION_TEXT="gcc-99 (Mine) 99.1"'
touch 'my linux/include/config/auto.conf'
refused "a kernel whose compiler is not here" 'there is no gcc-99'

configure '1i CONFIG_PVH=y\nCONFIG_CC_VERSION_TEXT="true (Mine) 1"'
touch 'my linux/include/config/auto.conf'
refused "a path that the host's kbuild cannot take" 'a space or a colon'

finish
