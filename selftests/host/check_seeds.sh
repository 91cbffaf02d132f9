#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# --seeds: a sweep, where it stops, and the command that it prints.

# shellcheck disable=SC2016 # the guest's shell expands these
# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh
exec </dev/null

# Runs the command that the last sweep printed.
repeat()
{
	local command

	command=$(sed '1,/to repeat it:$/d' err)
	status=0
	sh -c "$command" >out 2>err || status=$?
}

vm --seeds 0 -- true
check "refuses no seeds" ended 125 '--seeds' 'from 1 to'
vm --seeds 2
check "refuses a sweep of the shell" ended 125 'needs a command'
vm --seeds 2 --no-guest-control -- true
check "refuses a sweep that could not set the seed" ended 125 --guest-control

# Any one of the first three runs is far shorter than the time-out; all are longer.
vm_aside slow --seeds 5 --timeout 14 -- sh -c '
	[ "$(ronic-ctl get seed)" = 4 ] && sleep 1000; sleep 5'

vm --seeds 3 --seed 0x10 --nics 2 -- bash -c '
	echo $(ronic-ctl get seed) "[$(cat)]" $(pgrep -c sleep) $(ls /tmp/seen 2>/dev/null)
	touch /tmp/seen
	setsid sleep 1000 &' <<<input
check "a sweep without a failure" ended 0 'seed 16 (1 of 3)' 'seed 18 (3 of 3)' 'no seed failed'
check "sets every NIC in one boot, with no input and no leftover process" cmp out - <<-'EOF'
	ronic0: 16 ronic1: 16 [] 0
	ronic0: 17 ronic1: 17 [] 0 /tmp/seen
	ronic0: 18 ronic1: 18 [] 0 /tmp/seen
EOF

vm --seed=5 --env --seeds=3 --seeds 10 --env "WORD=it's \$here" -- bash -c '
	echo "$WORD|$1|$2|$3"; [[ $(ronic-ctl get seed) != 7 ]] || exit 9' bash '' '* x' --seeds
check "stops at the first failure" ended 9 'seed 7 failed with status 9'
check "and goes no further" test "$(wc -l <out)" = 3
repeat
check "its command repeats that run alone, word for word" \
	test "$status $(<out)" = "9 it's \$here||* x|--seeds"

vm --seeds 5 --check --guests 2 -- sh -c '
	ronic-rsh guest$((1 - RONIC_RANK)) true || exit
	[ "$RONIC_RANK $(ronic-ctl get seed)" != "1 3" ] || rounding_bug'
check "a hazard in any guest is one too" ended 1 'seed 3 failed' 'check: 1 hazard' ') on guest1'

vm --seeds 2 --fault device-fatal@1 -- sh -c 'cq_depth 1 || exit
	bounds_fixed &
	while ronic-ctl get seed >/dev/null; do sleep 0.1; done'
check "a NIC that one run killed is reset for the next" ended 0 '(2 of 2)' 'no seed failed'

for bug in flag_bug last_byte_bug; do
	vm --seeds 20 --profile hostile -- "$bug"
	check "a sweep catches $bug" ended 1 'to repeat it'
	check "by its wrong result" grep -qE '^[1-9][0-9]* of 1000 .* stale' out
done
repeat
check "which its command repeats" \
	test "$status $(grep -cE '^[1-9][0-9]* of 1000 .* stale' out)" = '1 1'

vm_collect slow
check "the time-out is each run's, and is a failure" ended 124 'seed 4 failed'

finish
