#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# --trace and ronic-trace, on what real guests do.
# shellcheck disable=SC2016 # The dollar signs are awk's.

TRACE=$PWD/build/ronic-trace
TRAFFIC=$PWD/selftests/host/trace/traffic.sh

# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh
cp "$TRAFFIC" .

readonly FILE='a run, traced'

# record 'STEP...' OPTION...: make $FILE.
record()
{
	local -a steps

	read -ra steps <<<"$1"
	rm -f "$FILE"
	vm --nics 2 --profile hostile ${SEED:+--seed "$SEED"} --trace "$FILE" \
		"${@:2}" -- ./traffic.sh "${steps[@]}"
}

# trace ARG...: leaves $status, and the files out and err.
trace()
{
	status=0
	"$TRACE" "$@" >out 2>err || status=$?
}

# judged STATUS PATTERN...: ronic-trace did so, and printed each.
judged()
{
	local pattern

	((status == $1)) || return
	for pattern in "${@:2}"; do
		grep -qE -- "$pattern" out || return
	done
}

# values WANTED COLUMN CONDITION: the column's values in the last dump.
values()
{
	local found

	found=$(awk "NR > 1 && ($3) { print \$$2 }" out | sort -u | sort -n | xargs)
	[[ $found == "$1" ]] || echo "# found: $found"
	[[ $found == "$1" ]]
}

record 'write atomic ping read mrrs=2048 read' --max-payload 128
check "pcie: the guest runs" ended 0
check "pcie: no fault is announced" test "$(grep -c faulty err)" = 0
trace check "$FILE"
check "pcie: the trace is clean" judged 0 'on AXI +0$' '^violations +0$'
check "pcie: writes were held and passed" \
	judged 0 'held +[1-9]' 'passed another +[1-9]'
check "pcie: it has atomics and register reads" \
	judged 0 '^atomics +64$' '^register reads +[1-9]'
check "writes follow --max-payload 128" judged 0 '^largest write +128$'
trace dump "$FILE"
check "reads follow setpci" values '512 2048' 8 '$6 == "read-source"'
check "on that NIC only" values 512 8 '$6 == "send-source" && $8 >= 512'
check "only payload and Ethernet data are relaxed" \
	values 'frame payload read-response' 6 '$9 ~ /RO/'
check "all Ethernet data is" values RO 9 '$6 == "frame"'
check "its completion is strict" values - 9 \
	'$6 == "frame" && !(rx[$4, $12] = 1) || $6 == "cqe" && rx[$4, $12]'
check "so are events and interrupts" \
	values 'eqe msi-x' 6 '$6 ~ /eqe|msi-x/ && $9 == "-"'

trace check - <"$FILE"
check "standard input is read" judged 0 '^violations +0$'
head -c -56 "$FILE" >damaged
trace check damaged
check "a trace without its end is refused" ended 2 damaged 'cut off'
head -c 5000 "$FILE" >damaged
trace dump damaged
check "half a trace is refused" ended 2 'cut off'
check "but dumped" judged 2 ' control '
cat "$FILE" "$FILE" >damaged
trace check damaged
check "two traces in one are refused" ended 2 'follows its end'
{ printf 'RONICTLP\2' && tail -c +10 "$FILE"; } >damaged
trace check damaged
check "a newer version is refused" ended 2 'version 2'
: >damaged
trace check damaged
check "an empty file is refused" ended 2 empty
trace check traffic.sh
check "a foreign file is refused" ended 2 'not a ronic trace'
trace check .
check "a directory is refused" ended 2 'Is a directory'
trace verify "$FILE"
check "an unknown command is refused" ended 2 'check, dump, show and export'

record send --fabric axi --ido --max-payload 512
check "axi: the guest runs" ended 0
trace check "$FILE"
check "axi: the trace is clean" judged 0 'on PCIe +0$' '^violations +0$' \
	'passed another +[1-9]' 'with IDO +[1-9]'
check "writes follow --max-payload 512" judged 0 '^largest write +512$'
trace dump "$FILE"
check "axi: payload is spread over IDs" \
	values '1 2 3 4 5 6 7 8' 11 '$6 == "payload"'
check "axi: completions are not" values 0 11 '$6 == "cqe"'

# caught FAULT PATTERN...
caught()
{
	record send --break "$1"
	check "$1 is announced" ended 0 "faulty hardware is on: $1"
	trace check "$FILE"
	check "$1 is caught" judged 1 "${@:2}" \
		'^violation: TLP [0-9]+ must be strict but passed .*, TLP [0-9]+$'
}

caught relaxed-cqe 'TLP [0-9]+ has Relaxed Ordering but' ' cqe .* RO +RO '
caught bridge-invents-ro 'TLP [0-9]+ gained an attribute' ' cqe .* - +RO '
caught root-port-reorders ' cqe .* - +- ' ' (payload|frame) .* RO +RO '

vm --trace missing/file -- true
check "a file that cannot be made stops the boot" ended 125 missing/file

finish
