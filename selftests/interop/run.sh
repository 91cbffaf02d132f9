#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# run.sh [--list] [NAME...]: run Debian's RDMA programs in guests, or list the
# cases. NAME is a family, or the start of a case's name, with or without its
# family; a NAME that ends in "." is a whole name. PROFILE and SEED come from the
# environment.

# shellcheck source=selftests/interop/lib.sh
. selftests/interop/lib.sh
# shellcheck source=/dev/null
. build/selftests/kselftest/ktap_helpers.sh

readonly PACKAGES=(libfabric-bin libopenmpi-dev nfs-kernel-server nvme-cli
	openmpi-bin qperf ucx-utils)

vm()
{
	local IFS=,

	build/ronic-vm --with "${PACKAGES[*]}" "$@" </dev/null
}

# choose NAME...: print the cases that any of them names.
choose()
{
	local name want
	local -A found

	for name in "${cases[@]}"; do
		for want in "${@:-}"; do
			[[ $name. == "$want"* || ${name#*.}. == "$want"* ]] || continue
			found[.$want]=1
			echo "$name"
		done
	done
	for want; do
		[[ ${found[.$want]} ]] && continue
		echo "there is no case called '$want'; see $0 --list" >&2
		return 1
	done
}

# boot OPTION... CASE...
boot()
{
	local options=(--memory 4G ${SEED:+--seed "$SEED"})

	while [[ $1 == --* ]]; do
		options+=("$1")
		shift
	done
	vm "${options[@]}" -- selftests/interop/guest.sh "${profiles//,/ }" "$@" 2>&1 |
		sed -u 's/^\[guest0\] //; s/^/# /'
	return "${PIPESTATUS[0]}"
}

# The NICs have written their report, and it has no hazard.
no_hazards()
{
	[[ -s $report ]] && ! grep -qx severity=hazard "$report" && return
	sed 's/^/# /' "$report"
	return 1
}

if [[ $1 == --list ]]; then
	chosen=$(choose "${@:2}") && uniq <<<"$chosen"
	exit
fi

chosen=$(choose "$@") || exit
profiles=${PROFILE:-typical,hostile}
plain=() check=() guests=()
for name in $(uniq <<<"$chosen"); do
	case $name in
	check.*) check+=("$name") ;;
	guests.*) guests+=("$name") ;;
	*) plain+=("$name") ;;
	esac
done

ktap_print_header
mkdir -p build/interop
if [[ $chosen == *.mpi* && selftests/interop/allreduce.c -nt $ALLREDUCE ]]; then
	vm --no-boot -- mpicc -O2 -Wall -Wextra -Werror -o "$ALLREDUCE" \
		selftests/interop/allreduce.c || ktap_exit_fail_msg "mpicc failed"
fi

ktap_set_plan $((!!${#plain[@]} + 2 * !!${#check[@]} + !!${#guests[@]}))
((${#plain[@]} == 0)) || ktap_test_result one_guest boot --nics=2 "${plain[@]}"
((${#guests[@]} == 0)) || ktap_test_result two_guests boot --guests=2 "${guests[@]}"
if ((${#check[@]})); then
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	report=$scratch/hazards
	ktap_test_result checked_guest boot --nics=2 --report="$report" "${check[@]}"
	ktap_test_result no_hazards no_hazards
fi
ktap_finished
