#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# guest.sh 'PROFILE...' CASE...: in a guest, run these cases in each profile.

# shellcheck source=/dev/null
. build/selftests/kselftest/ktap_helpers.sh
# shellcheck source=selftests/interop/lib.sh
. selftests/interop/lib.sh

# Other guests only serve guest 0.
((RONIC_RANK == 0)) || exit 0

# Job control gives the case a process group, so that nothing outlives it.
start_case()
{
	set -m
	(
		set -e +m
		mark
		# shellcheck disable=SC2086 # a command and its arguments
		${commands[$1]}
	) &>"$logs/case" </dev/null &
	set +m
}

# run_case NAME: set "status". Called as a condition, this would lose "set -e".
run_case()
{
	local group timer first

	start_case "$1"
	group=$!
	sleep "${limits[$1]}" &
	timer=$!
	wait -n -p first "$group" "$timer"
	status=$?
	if ((first == timer)); then
		echo "timed out after ${limits[$1]} s" >>"$logs/case"
		status=1
	fi
	kill -- "-$group" "$timer"
	wait "$group" "$timer"
} 2>/dev/null

read -ra profiles <<<"$1"
shift
port=20000
ulimit -c 0

ktap_print_header
ktap_set_plan $((${#profiles[@]} * $#))
for profile in "${profiles[@]}"; do
	for ((rank = 0; rank < RONIC_SIZE; rank++)); do
		remote=()
		((rank == 0)) || remote=(ronic-rsh "guest$rank")
		"${remote[@]}" ronic-ctl set "profile=$profile" ||
			ktap_exit_fail_msg "cannot set the profile"
	done
	for name; do
		logs=/tmp/interop-$((++port)) start=${EPOCHREALTIME/./}
		mkdir "$logs"
		run_case "$name"
		if ((status == 0)); then
			ms=$(((${EPOCHREALTIME/./} - start) / 1000))
			ktap_test_pass "$profile.$name # $ms ms"
		else
			dmesg | tail -n 5 >"$logs/dmesg"
			(cd "$logs" && head -n 40 -- *) | sed 's/^/# /'
			ktap_test_fail "$profile.$name"
		fi
	done
done
ktap_finished
