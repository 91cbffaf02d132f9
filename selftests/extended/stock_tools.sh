#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Debian's own RDMA tools, in each profile in turn.

# shellcheck source=/dev/null
. "$(dirname "$0")/../kselftest/ktap_helpers.sh"

readonly PROFILE=/sys/kernel/debug/ronic/ronic0/settings/profile
readonly ROUNDS=200
readonly PERFTESTS=(ib_{send,write,read}_{bw,lat})

log=$(mktemp -d)
port=18515
trap 'echo default >$PROFILE; rm -r "$log"' EXIT

is_active()
{
	ibv_devinfo -d ronic0 | grep -q 'state:.*PORT_ACTIVE'
}

# pair PATTERN COMMAND...: a server and a client, whose report must match.
pair()
{
	local pattern=$1 server status=0 listening

	shift
	printf -v listening ':%04X [0:]+ 0A ' $((++port))
	timeout 60 "$@" -p "$port" >"$log/server" 2>&1 &
	server=$!
	while [[ -e /proc/$server &&
		! $(</proc/net/tcp)$(</proc/net/tcp6) =~ $listening ]]; do
		sleep 0.05
	done
	timeout 60 "$@" -p "$port" localhost >"$log/client" 2>&1 || status=1
	wait "$server" || status=1
	grep -qE "$pattern" "$log/client" || status=1
	((status == 0)) || sed 's/^/# /' "$log/server" "$log/client"
	return "$status"
}

pingpong()
{
	pair "^$ROUNDS iters in" ibv_rc_pingpong -g 1 -c -n "$ROUNDS" "$@" &&
		! grep 'invalid data' "$log/server"
}

perftest()
{
	local command=("$1" -F -n "$ROUNDS")

	# On a busy host its estimate of the clock's rate fails, and times are "inf".
	[[ $1 != *_lat ]] || command+=(--report-cycles)
	pair "^ *[0-9]+ +$ROUNDS +[0-9.]+" "${command[@]}"
}

ktap_print_header
ktap_set_plan $((3 * (3 + ${#PERFTESTS[@]})))
for profile in inorder typical hostile; do
	echo "$profile" >"$PROFILE" || ktap_exit_fail_msg "cannot set the profile"
	ktap_test_result "$profile.ibv_devinfo" is_active
	ktap_test_result "$profile.ibv_rc_pingpong" pingpong
	ktap_test_result "$profile.ibv_rc_pingpong_events" pingpong -e
	for tool in "${PERFTESTS[@]}"; do
		ktap_test_result "$profile.$tool" perftest "$tool"
	done
done
ktap_finished
