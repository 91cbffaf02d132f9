#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The platform decides whether Relaxed Ordering and IDO are used.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

# Both of these print a sorted VVVV:DDDD on each line.
normalise()
{
	sed -E 's/INTEL, 0x/8086:/; s/AMD, 0x/1022:/' | sort
}

kernel_list()
{
	tr -d '\n' <build/cache/sources/linux/drivers/pci/quirks.c | tr ';' '\n' |
		sed -nE 's/.*\(PCI_VENDOR_ID_(\w+, \w+),.*quirk_relaxedordering_disable\)/\1/p' |
		normalise
}

driver_list()
{
	sed -nE 's/.*PCI_VDEVICE\((.*)\).*/\1/p' driver/root_ports.c | normalise
}

mapfile -t listed < <(kernel_list)

lists_are_equal()
{
	((${#listed[@]} >= 31)) && diff <(kernel_list) <(driver_list)
}

# The IDs next to listed ones, and listed device IDs of the wrong vendor.
neighbours()
{
	local id step

	for id in "${listed[@]}"; do
		for step in -1 1; do
			printf '%s:%04x\n' "${id%:*}" $((16#${id#*:} + step))
		done
	done | sort -u | comm -23 - <(kernel_list)
	printf '%s\n' 1022:6f04 8086:1a01
}

# behind NICS ID...: a guest with that many NICs behind each of the root ports.
behind()
{
	local nics=$1 ids

	shift
	ids=$(IFS=,; echo "$*")
	in_guest --nics "$nics" --root-port "$ids" --env "NICS=$((nics * $#))" \
		--env "LISTED=${listed[*]}" -- platform -f root_ports
}

mapfile -t others < <(neighbours)

ktap_print_header
ktap_set_plan 5
ktap_test_result driver_has_the_kernels_list lists_are_equal
ktap_test_result root_ports behind 1 "${listed[@]}" "${others[@]}"
ktap_test_result root_ports_through_a_switch behind 2 "${listed[@]}" "${others[0]}"
ktap_test_result enabled in_guest --nics 2 --root-port default,8086:6f04 --ido -- \
	platform -f enabled
ktap_test_result disabled in_guest --no-relaxed-ordering -- platform -f disabled
ktap_finished
