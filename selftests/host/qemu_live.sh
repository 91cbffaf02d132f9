#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# A running guest, and what QEMU's monitor and configuration space do to it.

# shellcheck source=launcher/lib.sh
. selftests/host/launcher/lib.sh

# A QEMU with a monitor, a log of when the core runs, and an empty slot.
mkfifo qmp.in qmp.out
cat >qemu <<EOF
#!/bin/bash
cd ${PWD@Q} && exec $(qemu_program) "\$@" \
	-chardev pipe,id=qmp,path=qmp -mon qmp,mode=control \
	-trace ronic_run -trace ronic_timer -trace 'ronic_doorbell*' -D log \
	-netdev hubport,id=wire,hubid=0 \
	-device ronic-root-port,id=spare,chassis=9,max-payload=512,pref64-reserve=16M
EOF
chmod +x qemu
cp "$HERE/../qemu/serve.sh" "${VM%/*}/selftests/ronic/traffic" .
exec {qmp_in}<>qmp.in {qmp_out}<>qmp.out

coproc guest {
	exec "$VM" --qemu ./qemu --timeout 800 --nics 2 -- ./serve.sh 2>err
}
launcher=$!

answered()
{
	[[ ${guest[0]} ]] && read -ru "${guest[0]}" status && ((status == 0))
}

# ask COMMAND...: run it in the guest, where serve.sh defines some.
ask()
{
	[[ ${guest[1]} ]] || return
	echo "${*@Q}" >&"${guest[1]}"
	answered
}

qmp()
{
	local line

	echo "$1" >&"$qmp_in"
	while read -rt 60 -u "$qmp_out" line; do
		case $line in
		'{"return"'*) echo "$line" >out && return ;;
		'{"error"'*) break ;;
		esac
	done
	return 1
}

monitor()
{
	qmp '{"execute": "human-monitor-command",
	      "arguments": {"command-line": "'"$*"'"}}'
}

# says TEXT COMMAND...
says()
{
	monitor "${@:2}" && grep -qF -- "$1" out
}

# stays_quiet COMMAND...: the core does not run, despite that.
stays_quiet()
{
	local before

	before=$(wc -c <log)
	"$@"
	sleep 1
	((before > 0 && before == $(wc -c <log)))
}

is_gone()
{
	for _ in {1..900}; do
		says 'not found' qom-get "$1" seed && return
		sleep 0.2
	done
	return 1
}

# recovers_from ERROR: of the port above ronic0.
recovers_from()
{
	ask dmesg --clear && monitor pcie_aer_inject_error down0 "$1" &&
		ask eventually logged 'device recovery successful'
}

# reboots COMMAND...
reboots()
{
	ask touch /tmp/old && ask "$@" && ask test ! -e /tmp/old
}

check 'the guest starts' answered
qmp '{"execute": "qmp_capabilities"}'

check 'the ports give the NIC their payload size' \
	ask pci_shows ronic0 'MaxPayload 256 bytes, MaxReadReq 512 bytes'
check 'RO starts on' ask pci_shows ronic0 'RlxdOrd+'
check 'an FLR resets the enables and keeps the payload size' ask raw_flr
check 'the NIC works after it' ask last_byte_fixed ronic1

monitor qom-set nic0 seed 99
check 'the guest sees qom-set' ask prints 99 ronic-ctl -d ronic0 get seed
ask ronic-ctl -d ronic0 set seed=98
check 'the monitor sees ronic-ctl' says 98 qom-get nic0 seed

monitor set_link nic0 off
check 'set_link takes the port down' ask port_becomes ronic0 DOWN
monitor set_link nic0 on
check 'and up again' ask port_becomes ronic0 ACTIVE

ask ronic-ctl set profile=hostile
check 'traffic flows' ask traffic start ronic0 ronic1
ask ronic-ctl set fault=delay=5ms
monitor stop
check 'nothing runs while the guest is stopped' \
	stays_quiet monitor set_link nic1 off
monitor set_link nic1 on
monitor cont
ask ronic-ctl set fault=none
check 'traffic survives the pause' ask traffic must-flow
ask traffic kill

monitor stop
monitor set_link nic1 off
monitor cont
check 'what happened in a pause is seen afterwards' ask port_becomes ronic1 DOWN
monitor set_link nic1 on

for round in 1 2; do
	monitor device_add ronic,id=hot,bus=spare,netdev=wire,mac=52:54:00:00:02:09
	check "plug $round: the NIC comes up" ask bring_up ronic2
	check "plug $round: with its port's payload size" \
		ask pci_shows ronic2 'MaxPayload 512 bytes, MaxReadReq'
	check "plug $round: with no control from the guest" \
		ask complains guest-control=on ronic-ctl -d ronic2 list
	check "plug $round: it works" ask traffic start ronic2 ronic0
	monitor device_del hot
	check "plug $round: it goes under traffic" is_gone hot
	check "plug $round: programs get errors" ask traffic must-fail
done
check 'the other NICs still work' ask traffic start ronic0 ronic1

check 'the guest recovers from a lesser PCIe error' recovers_from POISON_TLP
check 'traffic survives that' ask traffic must-flow
check 'the guest recovers from a fatal one' recovers_from DLP
check 'programs get errors from that' ask traffic must-fail
ask bring_up ronic0
check 'the NIC works again' ask traffic start ronic0 ronic1

check 'the guest suspends under traffic' ask suspend_devices
check 'programs get errors from that too' ask traffic must-fail
check 'the shared directory outlives it' ask cp /proc/version "$PWD/resumed"
ask bring_up ronic0
check 'the NICs resume' ask traffic start ronic0 ronic1

qmp '{"execute": "set-action", "arguments": {"reboot": "reset"}}'
check 'the guest is reset under traffic' reboots crash
check 'the NICs work after that' ask traffic start ronic0 ronic1
check 'the guest reboots under traffic' reboots traffic reboot
check 'the NICs work after that too' ask traffic start ronic0 ronic1

ask exit
status=0
wait "$launcher" || status=$?
check 'the guest ends cleanly' ended 0
finish
