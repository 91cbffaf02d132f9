#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The devices on a QEMU command line of one's own, with no guest.

SETTINGS=$PWD/docs/settings.md

# shellcheck source=launcher/lib.sh
. selftests/host/launcher/lib.sh

program=$(qemu_program | xargs)

# qemu MONITOR_COMMANDS ARG...: leaves $status, and the files out and err.
qemu()
{
	status=0
	timeout 60 "$program" -machine q35 -nodefaults -display none -S \
		-monitor stdio "${@:2}" <<<"$1"$'\nquit' >out 2>err || status=$?
	sed -i '/^(qemu)/d; s/\r$//' out
}

# refused NAME DEVICE TEXT
refused()
{
	qemu '' -device "$2"
	check "$1" ended 1 "$3"
}

refused 'a bad choice' ronic,profile=nice "profile: 'nice' is not valid"
refused 'a time with no unit' ronic,hold-time=5 "hold-time: '5' is not valid"
refused 'a trace that cannot be written' ronic,trace=no/such/dir no/such/dir
refused 'a bad payload size' ronic-root-port,max-payload=300 '128, 256 or 512'
refused 'a reserved vendor' ronic-root-port,vendor-id=0xffff 'is reserved'

qemu 'qom-get nic cq-policy
qom-get nic hold-time
qom-set nic profile typical
qom-get nic cq-policy
qom-set nic seed 7
qom-set nic seed seven
qom-get nic seed
qom-set nic guest-control on
qom-get nic guest-control
migrate file:saved' -device ronic,id=nic,hold-time=3ms,profile=hostile
check 'a profile picks defaults' said '"exact"' '"pow2"'
check 'an explicit setting wins' said '"3ms"'
check 'a bad qom-set says why' grep -q "seed: 'seven' is not valid" out
check 'a bad qom-set changes nothing' said '"7"'
check 'guest control is off, and stays so' said '"off"' \
	'Error: guest-control: cannot change at run time'
check 'migration is refused' grep -q 'ronic cannot be migrated' out
qemu 'savevm now' -device ronic
check 'a snapshot is refused' grep -q 'ronic cannot be migrated or saved' out
qemu '' -only-migratable -device ronic
check 'and so is the device, where those are a must' \
	ended 1 'ronic cannot be migrated'

# The properties with a form of value in brackets are the settings.
qemu '' -device ronic,help
sed -n 's/^  \([a-z-]*\)=<str> .*([^ ]*)$/\1/p' out >properties
sed -n '/^| setting /,/^$/s/^| .\([a-z-]*\). .*|.*|.*|$/\1/p' "$SETTINGS" |
	sed 1d | sort >documented
check 'the settings have help' grep -qx profile properties
check 'the manual has every setting' diff documented <(sort properties)

finish
