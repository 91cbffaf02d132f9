#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The ways in which a run of ronic-vm ends.

# shellcheck disable=SC2016 # the guest's shell expands these
# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh

readonly TROUBLE=/run/ronic/modules/ronic_trouble.ko

# start SCRIPT: sets $launcher and $qemu once SCRIPT has made the file "up".
start()
{
	rm -f up
	env --default-signal "$VM" --timeout 120 -- bash -c "$1" >out 2>err &
	launcher=$!
	await_file up "$launcher"
	read -r qemu <"/proc/$launcher/task/$launcher/children"
}

await()
{
	status=0
	wait "$launcher" 2>/dev/null || status=$?
}

qemu_is_gone()
{
	[[ $qemu ]] || return
	for _ in {1..100}; do
		grep -qs '^State:.[^Z]' "/proc/$qemu/status" || return 0
		sleep 0.1
	done
	return 1
}

exec </dev/null

vm_aside stubborn --timeout 6 -- sh -c 'trap "echo asked" TERM; while :; do sleep 1; done'

vm_aside text -- ./devices.c
vm -- no-such-command
check "127 for a command that is not found" ended 127 no-such-command
vm_collect text
check "126 for one that cannot run, in a run beside it" ended 126 devices.c

"$VM" --timeout 120 -- bash -c 'for i in {1..200}; do echo $i; echo $i >&2; done
	exec yes' 2>&1 | head -n 400 >out
status=${PIPESTATUS[0]}
check "a reader that leaves gives the command SIGPIPE" ended 141
check "output and errors in one pipe keep their order" cmp out <(seq 200 | sed p)

start 'trap "echo usr1; : >heard" USR1
	trap "echo int; trap - INT; kill -INT $$" INT
	: >up; while :; do sleep 0.1; done'
kill -USR1 "$launcher"
await_file heard "$launcher"
kill -INT "$launcher"
await
check "signals reach the command" said usr1 int
check "an interrupt ends the run" ended 130
check "and leaves no QEMU" qemu_is_gone

start ': >up; sleep 1000'
kill -KILL "$launcher"
await
check "nor does a launcher that is killed" qemu_is_gone

start ': >up; sleep 1000'
kill -KILL "$qemu"
await
check "125 if QEMU dies" ended 125 "QEMU died"

vm_collect stubborn
check "124 after a time-out" ended 124 "timed out"
check "the command was asked first" said asked

vm --trace missing/trace -- true
check "125 if QEMU does not start, with its message" ended 125 missing/trace

vm --break relaxed-cqe -- sh -c "insmod $TROUBLE && echo survived"
check "125 after a kernel warning, with the log" \
	ended 125 "reported: WARNING" "on purpose" trouble_init
check "the command ran on" said survived
check "the device's warnings are shown" grep -q relaxed-cqe err

vm -- insmod "$TROUBLE" oops=1
check "125 after an oops, with the log" \
	ended 125 "reported: BUG: kernel NULL pointer" trouble_init

vm --iommu -- ./stray_dma.sh
check "125 after a DMA fault" ended 125 "reported: DMAR" "fault addr 0x1234000"

finish
