#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Run the sections in scripts/bench/: those that B names, or all of them.

set -euo pipefail
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
cd "$TOP"

all=(basics scale check cq stalls wire footprint limits wide kernel)

chosen=${B-}
read -ra sections <<<"${chosen//[,$'\r\n']/ }"
((${#sections[@]})) || sections=("${all[@]}")
for section in "${sections[@],,}"; do
	[[ " ${all[*]} " == *" $section "* ]] ||
		die "B: there is no section '$section'; use any of ${all[*]}"
done
[[ ${RUNS:-1} =~ ^[1-9][0-9]?$ ]] ||
	die "RUNS: '$RUNS' is not valid; use a number from 1 to 99"

accel=$(build/ronic-vm --print-qemu | grep -oE 'accel[ =](kvm|tcg)')
cpu=$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo)
echo "$(nproc) cores of $cpu; ${accel: -3}"

status=0
for section in "${sections[@],,}"; do
	"scripts/bench/$section.sh" || {
		say "the section $section failed"
		status=1
	}
done
exit "$status"
