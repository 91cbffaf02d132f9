#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# How much QEMU grows when processes take all that they can, against the bound.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

GUEST_MIB=4096

host()
{
	local bound launcher qemu before counts growth

	bound=$(sed -n 's/^#define RONIC_MEMORY_BOUND.*(\([0-9]*\)ULL << 20)$/\1/p' \
		qemu-device/nic/device.h)
	coproc vm {
		exec build/ronic-vm --timeout 20m --memory "$GUEST_MIB" \
			-- build/selftests/ronic/hog
	}
	launcher=$!
	read -ru "${vm[0]}" || die "the guest did not start"
	qemu=$(pgrep -P "$launcher" qemu)
	before=$(own_kib "$qemu" "$GUEST_MIB")

	echo >&"${vm[1]}"
	read -ru "${vm[0]}" counts || die "the guest did not reach the limits"
	growth=$((($(own_kib "$qemu" "$GUEST_MIB") - before) / KIB))
	echo >&"${vm[1]}"
	wait "$launcher"

	# The other half is for the kernel's objects.
	heading "Processes at every limit" growth 'half bound' share
	row "QEMU's memory, MiB" "$growth" $((bound / 2)) "$(percent "$growth" $((bound / 2)))"
	echo "$counts" | fmt
	((growth <= bound / 2)) || die "QEMU has outgrown its bound"
}

main "$@"
