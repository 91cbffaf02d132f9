#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The packages of "make deb", in a Debian 13 that has nothing else: first as a
# host, and then as a virtual machine with its own kernel, initramfs and udev.

# shellcheck source=scripts/bootstrap.sh
. scripts/bootstrap.sh
# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh

unset RONIC_VM_OPTIONS
root=$scratch/root
version=$(<"$TOP/VERSION")

make_base()
(
	set -eo pipefail
	bootstrap trixie "$1" --variant=apt --include=ca-certificates,fakeroot
	mkdir "$1/ronic"
)

# inside [OPTION...] COMMAND...
inside()
{
	try "$TOP/scripts/in-tree" --root "$root" "$@"
}

# apt_get ARG...
apt_get()
{
	inside --write --net env DEBIAN_FRONTEND=noninteractive apt-get -y \
		-o APT::Sandbox::User=root -o DPkg::Options::=--force-unsafe-io \
		--no-install-recommends "$@"
}

check_lintian()
{
	try "$TOP/scripts/deb" sh -c 'lintian --allow-root --fail-on error build/*.deb'
	check "lintian finds no error" ended 0
	sed 's/^/# /' out
}

check_host()
{
	local workspace

	apt_get install "/ronic/build/ronic_${version}_amd64.deb"
	check "ronic installs" ended 0

	# It shares our Debian tree, but compiles the driver as on any first use.
	workspace=$TREE/opt/ronic/workspace-$(<"$root/usr/lib/ronic/checkout/id")
	rm -rf "$workspace"
	inside --bind "$RONIC_CACHE" /mnt env -C /tmp RONIC_CACHE=/mnt \
		ronic-vm --timeout 120 -- sh -c 'ibv_rc_pingpong -g 1 &
			until ss -ltn | grep -q 18515; do sleep 0.1; done
			ibv_rc_pingpong -g 1 localhost && wait $!'
	rm -rf "$workspace"{,.*}
	check "ronic-vm runs a ping-pong" ended 0
	check "on both sides" test "$(grep -c '^1000 iters' out)" = 2
}

boot()
{
	local n nics=()

	for n in 0 1; do
		nics+=(-device "ronic-root-port,id=root$n,chassis=$((n + 1))"
			-netdev "hubport,id=net$n,hubid=0" -device
			"ronic,bus=root$n,netdev=net$n,mac=52:54:00:00:02:0$((n + 1)),guest-control=on")
	done
	cp "$TOP/selftests/deb/init.sh" "$root/init"
	try timeout 600 "$root/usr/bin/ronic-qemu" -machine q35 -cpu max -m 2G \
		-nodefaults -display none -no-reboot -serial stdio "${nics[@]}" \
		-virtfs "local,mount_tag=root,security_model=none,multidevs=remap,path=${root//,/,,}" \
		-kernel "$root/vmlinuz" -initrd "$root/initrd.img" -append \
		"console=ttyS0 quiet panic=-1 no_timer_check nowatchdog mitigations=off
		init=/init rw root=root rootfstype=9p rootflags=trans=virtio,cache=loose,msize=512000"
	sed -i 's/\r//' out
}

check_guest()
{
	mkdir -p "$root"/etc/initramfs-tools/conf.d "$root"/usr/share/initramfs-tools/modules.d
	printf '%s\n' MODULES=list COMPRESSLEVEL=1 >"$root/etc/initramfs-tools/conf.d/9p"
	printf '%s\n' 9p 9pnet_virtio >"$root/usr/share/initramfs-tools/modules.d/9p"
	apt_get install linux-{image,headers}-amd64 initramfs-tools \
		"/ronic/build/ronic-"{dkms_"$version"_all,{provider,selftests}_"$version"_amd64}.deb
	check "the guest's packages install" ended 0

	boot
	check_facts init.sh

	apt_get purge ronic{,-dkms,-provider,-selftests}
	check "the packages are purged" ended 0
	check "and leave nothing" finds_nothing "$root"/{etc,usr,var/lib/dkms} \
		-name 'ronic*' -o -name 'libronic*'
}

base=$TREE/opt/ronic/base-$(declare -f make_base | key)
[[ -d $base ]] || prepare_bootstrap
cached "$base" "making a clean Debian 13" make_base || exit
cp -a "$base" "$root"
apt_get update --error-on=any
check "the archive is in reach" ended 0

check_lintian
check_host
check_guest
finish
