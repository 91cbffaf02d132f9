#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# ronic-vm's options, as far as no guest is needed.

# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh

# refused 'OPTION...' TEXT...
refused()
{
	local -a words

	read -ra words <<<"$1"
	vm "${words[@]}" -- touch booted
	check "refuses $1" ended 125 "${@:2}"
}

# passes 'OPTION...' PATTERN: QEMU's command line has it.
passes()
{
	local -a words

	read -ra words <<<"$1"
	vm --print-qemu "${words[@]}"
	check "passes $1" grep -qE -- "$2" out
}

refused --bogus --bogus --profile --no-relaxed-ordering --timeout
refused '--profile mild' mild 'inorder or typical or hostile'
refused '--seed -1' --seed
refused '--break everything' everything relaxed-cqe
refused '--fault loss=200%' 200%
refused '--qemu no/such/qemu' --qemu no/such/qemu
RONIC_VM_OPTIONS='--cpus 3' passes '--memory 1G' '-smp 3 -m 1024M'
RONIC_VM_OPTIONS="--cpus '3'" passes '--cpus 4' '-smp 4'
RONIC_VM_OPTIONS='--cpus 3 stray' refused --ido RONIC_VM_OPTIONS stray
RONIC_VM_OPTIONS="--env 'A=b" refused --user RONIC_VM_OPTIONS quote
refused '--cpus 0' --cpus 'from 1 to'
refused '--memory 1K' --memory 256M
refused '--memory nan' --memory
refused '--timeout soon' --timeout soon
refused '--guests 17' 'from 1 to 16'
refused '--nics 9' 'from 1 to 8'
refused '--guests 16 --nics 8 --root-port default,default' 'too many NICs'
refused '--rxe-guest 1' --rxe-guest
refused '--root-port 8086' 8086:6f04
refused '--root-port ffff:0001' ffff:0001
refused '--max-payload 1024' '128, 256 or 512'
refused '--accel xen' 'kvm or tcg'
refused '--env =x' NAME=VALUE
refused '--share missing' missing
refused '--share /usr' /usr
refused '--with -oAPT::x' --with
refused '--no-boot --guests 2' --no-boot
check "a refusal runs nothing" test ! -e booted

vm --cpus
check "refuses a missing value" ended 125 --cpus

status=0
env -C / "$VM" -- true 2>err || status=$?
check "refuses to share /" ended 125 "another directory"

passes '--profile=HOSTILE' 'profile=HOSTILE'
passes '--seed 7' 'seed=7,guest-control=on'
passes '--no-relaxed-ordering' 'relaxed-ordering=off'
passes '--no-reorder --reorder' 'reorder=on'
passes '--fault loss=1% --fault delay=1ms' 'fault=loss=1%\+delay=1ms'
passes '--trace a,b' 'trace=a,,b,'
passes '--guests 2 --pcap wire' 'pcap=wire\.1,'
passes '--root-port 8086:6F04' 'vendor-id=0x8086,device-id=0x6f04'
passes '--memory 1.5g' ' -m 1536M '
passes '--guest-errors' ' -d guest_errors '
passes '--accel tcg' 'tcg,thread=multi'

vm --print-qemu --guests 2
check "two guests need no hub" test "$(grep -c stream out) $(grep -c hub out)" = "2 0"

vm --help
check "--help lists both kinds of option" \
	test "$status $(grep -cE -- '^ +--(timeout|cq-policy)=' out)" = "0 2"

export OUTSIDE=1 PASSED='a b'
# shellcheck disable=SC2016 # the inner shell expands it
vm --no-boot --env PASSED -- sh -c \
	'echo "$PWD|$PASSED|$OUTSIDE|$1"; . /etc/os-release; echo "$VERSION_ID"; exit 3' \
	sh '* x'
check "--no-boot: directory, variables, arguments and system" \
	said "$PWD|a b||* x" 13
check "--no-boot: status" ended 3
vm --no-boot -- gcc -o devices devices.c -libverbs
check "--no-boot: compiles against libibverbs" test -x devices
ln -s "$PWD" ../link
(cd ../link && "$VM" --no-boot -- touch "$PWD/linked")
check "the directory is shared under its symbolic name too" test -e linked
vm --no-boot -- no-such-command
check "--no-boot: 127" ended 127 no-such-command
vm --no-boot --timeout 0.1 -- sleep 60
check "--no-boot: 124" ended 124
vm --no-boot --share "$HERE:ro" -- touch "$HERE/lib.sh"
check "--no-boot: a read-only share" ended 1 Read-only

finish
