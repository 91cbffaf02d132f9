#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# In each of three guests. Guest 1 fails first, guest 2 fails after it, and
# guest 0 then uses them both.

# shellcheck source=selftests/host/launcher/facts.sh
. ./facts.sh

# await_end RANK
await_end()
{
	until [[ -s pid.$1 ]] && ! ronic-rsh -n "guest$1" test -d "/proc/$(<"pid.$1")"
	do
		sleep 0.1
	done
}

# The launcher ends guest 1's last line as it takes that guest's status.
await_first_status()
{
	until grep -q unfinished out; do
		sleep 0.1
	done
	sleep 0.1
}

remote_pingpong()
{
	local run=(timeout 30 ibv_rc_pingpong -c -n 10 -g 1)

	"${run[@]}" &
	await_listener 18515
	ronic-rsh -n "$1" "${run[@]}" guest0 && wait $!
}

remote_status()
{
	ssh -x -o BatchMode=yes root@guest1 exit 42
	(($? == 42))
}

remote_input()
{
	cmp blob <(ronic-rsh guest2 cat <blob)
}

echo $$ >"pid.$RONIC_RANK"
printf 'I am %s of %s, ' "$RONIC_RANK" "$RONIC_SIZE"
echo "error from $RONIC_RANK" >&2
echo "$HOSTNAME, with $(wc -c) bytes of input"

case $RONIC_RANK in
1)
	trap - EXIT
	printf unfinished
	exit 11
	;;
2)
	await_first_status
	exit 12
	;;
esac

await_end 1
await_end 2
fact "a guest outlives its command" prints '^guest1$' ronic-rsh guest1 uname -n
fact "guests other than 0 reach each other" ronic-rsh guest1 ping -c 1 -W 5 guest2
fact "ronic talks to ronic" remote_pingpong guest1
fact "--rxe-guest has rxe alone" prints '^rxe0$' ronic-rsh guest2 ls /sys/class/infiniband
fact "rxe talks to ronic" remote_pingpong guest2
fact "ssh returns the status" remote_status
fact "ronic-rsh carries input and output" remote_input
fact "ronic-rsh starts in the shared directory" ronic-rsh guest1 test -e blob
fact "ronic-rsh names an unknown guest" prints guest9 ronic-rsh guest9 true
