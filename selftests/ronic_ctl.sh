#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# ronic-ctl, and the examples that depend on what it sets.

# shellcheck source=/dev/null
. "$(dirname "$0")/../kselftest/ktap_helpers.sh"

# expect NAME STATUS PATTERN COMMAND...: on both of its outputs together.
expect()
{
	local output status=0

	output=$("${@:4}" 2>&1) || status=$?
	# shellcheck disable=SC2053 # It is a pattern.
	if ((status == $2)) && [[ $output == $3 ]]; then
		ktap_test_pass "$1"
	else
		ktap_print_msg "status $status: ${output//$'\n'/ | }"
		ktap_test_fail "$1"
	fi
}

profile=$(ronic-ctl -d ronic0 get profile)
trap 'ronic-ctl set "profile=$profile" stall-time=default' EXIT

ktap_print_header

expect 'set is silent' 0 '' ronic-ctl set stall-time=2ms
expect 'it reaches all NICs' 0 $'ronic0: 2ms\nronic1: 2ms' ronic-ctl get stall-time
expect 'case, spaces and CR' 0 '' ronic-ctl -d ronic1 set $' Stall-Time = 3 MS\r'
expect '-d reaches one' 0 $'ronic0: 2ms\nronic1: 3ms' ronic-ctl get stall-time
expect 'a bad value is named' 2 "*seed: 'x' is not valid*" \
	ronic-ctl set stall-time=4ms seed=x
expect 'and stops the others' 0 2ms ronic-ctl -d ronic0 get stall-time
expect 'default' 0 '' ronic-ctl set stall-time=default
expect 'list' 0 $'profile=*\nstall-time=1ms\n*' ronic-ctl -d ronic0 list
expect 'an unknown setting' 2 "*no setting 'colour'*profile*" ronic-ctl get colour
expect 'an unknown NIC' 1 '*use ronic0 or ronic1' ronic-ctl -d ronic9 list
expect 'no value' 2 '*not NAME=VALUE' ronic-ctl set seed
expect 'no command' 2 '*see --help' ronic-ctl
expect 'a fixed setting' 2 '*at run time*' ronic-ctl set relaxed-ordering=off
expect 'a file of the host' 2 '*on the host*' ronic-ctl get trace
expect 'not root' 1 '*only root*' setpriv --reuid 65534 ronic-ctl list

expect 'last_byte_fixed' 0 '0 of 1000 *' last_byte_fixed
ronic-ctl set profile=hostile
expect 'last_byte_bug, hostile' 1 '[1-9]* of 1000 *' last_byte_bug
expect 'cq_depth, exact' 0 '*granted 100' cq_depth 100
ronic-ctl set profile=inorder
expect 'last_byte_bug, inorder' 0 '0 of 1000 *' last_byte_bug
expect 'cq_depth, rounded' 0 '*granted 128' cq_depth 100

ktap_set_plan $((KTAP_TESTNO - 1))
ktap_finished
