#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# --check, --suppress and --fault, and the ways in which a checked run ends.

# shellcheck disable=SC2016 # the guest's shell expands these
# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh
exec </dev/null

INJECT=${VM%/*}/selftests/ronic/inject

# refused NAME TEXT OPTION...
refused()
{
	vm "${@:3}"
	check "refuses $1" ended 125 "$2"
}

lacks()
{
	! grep -qE -- "$1" err
}

printf '# known\n\ncq-rounding\ncq-overlfow app\n' >typo
printf 'c\0q\0' >utf16
refused "an unknown cause" "typo:4: there is no cause 'cq-overlfow'" --suppress typo -- true
check "and lists the causes" ended 125 ' cq-overflow ' ' dropped'
refused "a missing file" 'missing: No such file' --suppress missing -- true
refused "a directory" 'Is a directory' --suppress . -- true
refused "UTF-16" 'not text' --suppress utf16 -- true
refused "an endless file" '1 MiB' --suppress /dev/zero -- true
refused "JSON that cannot be written" 'no/such' --check-json no/such -- true
refused "--check without a guest" --no-boot --check --no-boot -- true
refused "a bad kind of fault" "character 9: item: 'eror@3'" --fault loss=1%+eror@3 -- true
refused "a bad value, by its place in its own option" 'character 7: error' \
	--fault loss=1% --fault error@0 -- true

mkdir tmp
export TMPDIR=$PWD/tmp

vm_aside hang --check --timeout 10 -- wakeup_bug

printf '\xef\xbb\xbf# ours\r\n\r\n  CQ-Rounding  # anywhere\r\n' >known
printf 'out-of-*\tBOUNDS_*\r\nrelaxed-overlap a long name for overlap_bug' >>known
echo 'relaxed-overlap somebody_else' >others
vm --suppress known --suppress others -- bash -c '
	ln -s /run/ronic/bin/overlap_bug "/tmp/a long name for overlap_bug"
	/tmp/a\ long*; rounding_bug; bounds_bug; true'
check "suppressed hazards do not fail a run" ended 0 'check: 0 hazards, 3 suppressed'
check "and are not shown" lacks HAZARD

vm --suppress others --report kept -- bash -c '
	overlap_bug; ronic-ctl set fault=rnr@1+bounce=often; exit 7'
check "the command's failure wins, and a rule for another process does not apply" \
	ended 7 'HAZARD: relaxed-overlap in overlap_bug'
check "--report keeps the device's file" grep -qx cause=relaxed-overlap kept
check "ronic-ctl gives the position of a mistake" ended 7 'ronic-ctl: fault: at character 14:'

env --default-signal "$VM" --timeout 120 --check -- \
	sh -c 'rounding_bug; : >up; sleep 1000' >out 2>err &
await_file up $!
kill -INT $!
wait $!
status=$?
check "and an interrupt" ended 130 'HAZARD: cq-rounding'

cp "$INJECT" .
vm --check --env FAULTS_ARE_SET=1 --fault command@1 --fault error@3+status=10 \
	--fault rnr@3 --fault qp-fatal@9 --fault cq-fatal@12 \
	--fault bounce@15,bounce-time=1.5s --fault device-fatal@18 -- \
	sh -c '! cq_depth 1 && cq_depth 1 && ./inject -T command'
check "--fault injects each kind" said '# PASSED: 6 / 6 tests passed.'
check "those are notes, which fail nothing" ended 0 'check: 0 hazards, 8 notes' \
	'NOTE: injected in inject'

vm --fault link=down -- sh -c 'state=/sys/class/infiniband/ronic0/ports/1/state
	before=$(cat $state); ronic-ctl set fault=none && ronic-net-up
	echo "$before, $(cat $state)"'
check "a guest boots with its link held down" said '1: DOWN, 4: ACTIVE'
vm --fault link=down --no-guest-control -- \
	sh -c 'ronic-net-up && cat /sys/class/infiniband/ronic0/ports/1/state'
check "even if it cannot see the setting" said '1: DOWN'

vm_collect hang
check "reports follow a time-out" ended 124 'HAZARD: missed-wakeup' 'check: 1 hazard'

check "no run left a file behind" rmdir tmp

finish
