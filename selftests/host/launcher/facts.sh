# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# For scripts that run in a guest and report to check_facts.

trap 'echo "end of ${0##*/}"' EXIT

# fact NAME COMMAND...
fact()
{
	local output

	if output=$("${@:2}" 2>&1); then
		echo "true $1"
	else
		echo "false $1"
		echo "$1: $output" >&2
	fi
}

# prints PATTERN COMMAND...
prints()
{
	local output

	output=$("${@:2}" 2>&1)
	echo "$output"
	grep -qE -- "$1" <<<"$output"
}

fails()
{
	! "$@"
}

# await_listener PORT
await_listener()
{
	until [[ $(ss -Hltn "sport = $1") ]]; do
		sleep 0.05
	done
}

# pingpong SERVER-DEVICE CLIENT-DEVICE GID-INDEX
pingpong()
{
	local run=(timeout 30 ibv_rc_pingpong -c -n 10 -g "$3")

	"${run[@]}" -d "$1" &
	await_listener 18515
	"${run[@]}" -d "$2" localhost && wait $!
}

# cm_ping SERVER-ADDRESS CLIENT-ADDRESS
cm_ping()
{
	timeout 30 rping -s -V -C 3 -a "$1" &
	until [[ $(rdma resource show cm_id) == *LISTEN* ]]; do
		sleep 0.05
	done
	timeout 30 rping -c -V -C 3 -a "$1" -I "$2" && wait $!
}
