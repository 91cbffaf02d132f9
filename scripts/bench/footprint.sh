#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What ronic costs the host: CPU when idle, memory, and the time to boot.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

GUEST_MIB=2048
IDLE_QPS=1000
IDLE_SECONDS=10
QPS=10000
REGION_MIB=1024

# The clock ticks for which QEMU has run.
cpu_ticks()
{
	sed 's/.*) //' "/proc/$qemu/stat" | awk '{ print $12 + $13 }'
}

idle_percent()
{
	local before

	sleep 1
	before=$(cpu_ticks)
	sleep "$IDLE_SECONDS"
	calc %.1f "100 * ($(cpu_ticks) - $before) / $(getconf CLK_TCK) / $IDLE_SECONDS"
}

# hold qps|mr AMOUNT: have the guest make and keep that.
hold()
{
	echo "$*" >&"${vm[1]}"
	read -ru "${vm[0]}" || die "the guest could not make $*"
}

# It idles without the driver until it reads a line.
guest()
{
	pages ordinary
	modprobe -r ronic
	echo unloaded
	read -r
	modprobe ronic
	ronic-net-up
	exec ronic-bench hold ronic0
}

seconds()
{
	local start=$EPOCHREALTIME

	"$@" >/dev/null || return
	calc %.2f "$EPOCHREALTIME - $start"
}

# An initramfs that runs a shell from the tree, over 9p, and powers off.
make_bare_initramfs()
{
	cp build/tree/usr/bin/busybox "$1"
	cat >"$1/init" <<-'EOF'
		#!/busybox sh
		/busybox mkdir /mnt
		for module in /modules/*-netfs.ko /modules/*-9p*.ko; do
			/busybox insmod "$module"
		done
		/busybox mount -t 9p -o trans=virtio,ro tree /mnt &&
			/busybox chroot /mnt /bin/sh -c 'echo the shell ran'
		/busybox poweroff -f
	EOF
	chmod +x "$1/init"
	printf '%s\n' busybox init |
		scripts/in-tree --bind "$1" /mnt cpio --quiet -o -H newc -D /mnt |
		cat build/kernels/6.12/modules.cpio - >"$1/initramfs"
}

# The same QEMU, kernel and options, with no NIC and nothing else of ours.
boot_bare()
{
	local line

	line=$(build/ronic-vm --print-qemu)
	eval "${line%% -chardev *}" -initrd "${1@Q}/initramfs" -serial stdio \
		-virtfs local,path=build/tree/,mount_tag=tree,security_model=none,readonly=on \
		</dev/null | grep 'the shell ran'
}

boots()
{
	local dir ours bare

	dir=$(mktemp -d "$TOP/build/bare.XXXXXX")
	make_bare_initramfs "$dir"
	ours=$(medians seconds build/ronic-vm -- true)
	bare=$(medians seconds boot_bare "$dir")
	rm -r "$dir"

	heading 'A boot, s' ronic-vm bare share
	row 'To run one command and stop' "$ours" "$bare" "$(percent "$ours" "$bare")"
}

host()
{
	local input launcher qemu before

	coproc vm {
		exec build/ronic-vm --timeout 20m --memory "$GUEST_MIB" \
			-- "$SELF" guest
	}
	launcher=$! input=${vm[1]}
	read -ru "${vm[0]}" || die "the guest did not start"
	qemu=$(pgrep -P "$launcher" qemu)

	heading 'The cost to the host' ''
	row 'QEMU idle, no driver, % of a core' "$(idle_percent)"
	echo >&"$input"
	hold qps "$IDLE_QPS"
	row "QEMU idle, $IDLE_QPS QPs, % of a core" "$(idle_percent)"

	# The first lot fills the gaps in QEMU's heap, and would seem too cheap.
	hold qps "$QPS"
	before=$(own_kib "$qemu" "$GUEST_MIB")
	hold qps "$QPS"
	row 'Memory for an idle QP, bytes' $((($(own_kib "$qemu" "$GUEST_MIB") - before) * KIB / QPS))

	before=$(own_kib "$qemu" "$GUEST_MIB")
	hold mr $((REGION_MIB * MIB))
	row 'Memory for a region, % of its size' \
		"$(calc %.2f "100 * ($(own_kib "$qemu" "$GUEST_MIB") - $before) / $KIB / $REGION_MIB")"

	exec {input}>&-
	wait "$launcher"
	boots
}

main "$@"
