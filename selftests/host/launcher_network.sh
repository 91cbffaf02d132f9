#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Several NICs in a guest, and several guests.

# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh

vm --root-port 8086:6f04,default --nics 2 --max-payload 512 --ido --iommu \
	--timeout 600 -- ./nics.sh </dev/null
check_facts nics.sh
check "QEMU makes no noise about the hub" test ! -s err

head -c 300K /dev/urandom >blob
vm --guests 3 --rxe-guest 2 --cpus 1 --memory 512M --pcap wire --timeout 600 -- \
	./rank.sh <<<1234
check "the status is the first failure" ended 11
check "whole lines are tagged; each guest has its rank; input goes to guest 0" said \
	'[guest0] I am 0 of 3, guest0, with 5 bytes of input' \
	'[guest1] I am 1 of 3, guest1, with 0 bytes of input' \
	'[guest2] I am 2 of 3, guest2, with 0 bytes of input'
check "an unfinished line is ended" said '[guest1] unfinished'
check "errors are tagged and apart" grep -qx '\[guest2\] error from 2' err
check "each guest has its own capture" test -s wire.0 -a -s wire.1 -a ! -e wire
sed -i 's/^\[guest0\] //' out
check_facts rank.sh

finish
