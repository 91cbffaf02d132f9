#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Each buggy example draws its report, and no fixed one draws any.

# shellcheck disable=SC2016 # the guest's shell expands these
# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh
exec </dev/null

# reported PROGRAM CAUSE TEXT...: its only report is that, and has each TEXT.
reported()
{
	local report text

	report=$(awk -v RS= "/^[A-Z]+: [a-z-]+ in $1 / { \$1 = \$1; print }" err)
	[[ $report == "HAZARD: $2 in $1 (pid "* && $report != *$'\n'* ]] || return
	for text in "${@:3}" 'of ronic0' fix:; do
		[[ $report == *"$text"* ]] || return
	done
}

# json EXPRESSION: what Perl makes of it, with the document in $j.
json()
{
	"$VM" --no-boot -- perl -MJSON::PP -0777 -ne "\$j = decode_json(\$_); print $1" \
		"report's.json"
}

# The last one hangs.
vm --check-json "report's.json" -- bash -c '
	for name in overflow rounding reuse overlap dereg; do ${name}_bug; done
	bounds_bug & echo $! >pid
	wait
	wakeup_bug &
	until grep -qs event_read /proc/$!/wchan; do sleep 0.1; done
	sleep 1'
check "hazards fail a command that succeeded" ended 1 'check: 7 hazards'
check "overflow_bug" reported overflow_bug cq-overflow \
	'overflowed at 16' 'send 16' 'receive 16' 'need a depth of 32'
check "rounding_bug" reported rounding_bug cq-rounding 'the 10 entries' '16 were granted'
check "wakeup_bug" reported wakeup_bug missed-wakeup 'still holds 1 '
check "reuse_bug" reported reuse_bug send-buffer-changed 'RDMA_WRITE with wr_id' 'length 1)'
check "overlap_bug" reported overlap_bug relaxed-overlap 'where: MR 0x' '8 bytes at'
check "dereg_bug" reported dereg_bug mr-deregistered IBV_WC_LOC_PROT_ERR
check "bounds_bug" reported bounds_bug out-of-bounds "(pid $(<pid))" '100 bytes at' \
	'which has 1024 bytes' 'wr_id 0xa, which failed with IBV_WC_REM_ACCESS_ERR'
check "reports fit 80 columns" test "$(wc -L <err)" -le 80
check "and stay out of standard output" test "$(grep -c HAZARD out)" = 0

check "JSON: the totals" test \
	"$(json '"@$j{qw(version seed hazards notes suppressed left_out)}"')" = '1 1 7 0 0 0'
check "JSON: a report" test \
	"$(json '"@{$j->{reports}[5]}{qw(cause severity suppressed guest process pid count)}"')" \
	= "out-of-bounds hazard 0 0 bounds_bug $(<pid) 1"

vm --check -- bash -ec '
	for profile in inorder typical hostile; do
		ronic-ctl set profile=$profile
		for program in /run/ronic/bin/*_fixed; do $program; done
	done'
check "the fixed ones are right and clean, in every profile" ended 0 'check: 0 hazards'
check "and all nine ran" test "$(wc -l <out)" = 27

finish
