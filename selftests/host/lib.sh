# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# For tests that run on the host, in the checkout, and boot their own guests.

# shellcheck source=/dev/null
. build/selftests/kselftest/ktap_helpers.sh

# in_guest [OPTION...] -- PROGRAM [ARG...]: run a test of selftests/extended/
# in a guest with these options, with its results nested in ours.
in_guest()
{
	local options=()

	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	build/ronic-vm --timeout 800 ${SEED:+--seed "$SEED"} "${options[@]}" -- \
		"build/selftests/ronic/$2" "${@:3}" 2>&1 | sed -u 's/^/# /'
	return "${PIPESTATUS[0]}"
}

# in_guests [OPTION...] -- PROGRAM [ARG...]: the same for --guests. They all run
# the same cases, so only guest 0's are shown, unless something has failed.
in_guests()
{
	local output status=0

	output=$(in_guest "$@") || status=$?
	sed -n 's/^# \[guest0\] /# /p' <<<"$output"
	((status == 0)) || grep -v '^# \[guest0\] ' <<<"$output"
	return "$status"
}
