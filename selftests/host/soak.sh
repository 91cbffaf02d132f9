#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# soak.sh [MINUTES]: run extended/soak.c and watch QEMU's memory. Without
# MINUTES, each fault has one turn, and then faulty hardware has to be caught.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

readonly SOAK=build/selftests/ronic/soak
readonly GUEST_MIB=2048
readonly SLACK_KIB=4096

# number NAME VALUE DIGITS: print VALUE as a plain number, or refuse it.
number()
{
	if [[ ! $2 =~ ^[[:space:]]*([0-9]{1,$3})[[:space:]]*$ ]]; then
		echo "soak: $1 is a whole number of up to $3 digits, not '$2'" >&2
		return 1
	fi
	echo $((10#${BASH_REMATCH[1]}))
}

minutes=$(number MINUTES "${1:-0}" 5) && seed=$(number SEED "${SEED:-1}" 18) ||
	exit 2

# own_memory PID: QEMU's anonymous memory in KiB, resident or swapped, without
# the guest's RAM and the code that TCG has translated. Nothing for a process
# that has no such RAM.
own_memory()
{
	awk -v ram=$((GUEST_MIB * 1024)) '
		/^[0-9a-f]+-/ { code = $2 ~ /x/ }
		$1 == "Size:" { own = !code && $2 != ram; is_qemu += $2 == ram }
		own && ($1 == "Anonymous:" || $1 == "Swap:") { sum += $2 }
		END { if (is_qemu) print sum }' "/proc/$1/smaps" 2>/dev/null
}

# sample PID: the memory of that launcher's QEMU, a line each second.
sample()
{
	local children child

	while sleep 1 && [[ -d /proc/$1 ]]; do
		read -ra children < <(cat "/proc/$1"/task/*/children 2>/dev/null)
		for child in "${children[@]}"; do
			own_memory "$child"
		done
	done
}

# The first quarter of the run is for warming up.
is_flat()
{
	awk -v slack=$SLACK_KIB '
		{ kib[NR] = $1 }
		END {
			for (i = 1; i <= NR; i++) {
				quarter = int((i - 1) * 4 / NR)
				if (kib[i] > peak[quarter])
					peak[quarter] = kib[i]
			}
			printf "# QEMU at most, in each quarter of %d samples: " \
				"%d, %d, %d, %d KiB\n",
				NR, peak[0], peak[1], peak[2], peak[3]
			exit NR < 8 || peak[2] > peak[1] + slack ||
				peak[3] > peak[1] + slack
		}' "$samples"
}

# soak COMMAND...
soak()
{
	local launcher sampler status=0

	build/ronic-vm --profile hostile --nics 2 --seed "$seed" \
		--memory $GUEST_MIB --timeout $((minutes * 60 + 800)) -- "$@" \
		</dev/null > >(sed -u 's/^/# /') 2>&1 &
	launcher=$!
	trap 'kill "$launcher"; wait "$launcher"; exit 130' INT TERM
	((minutes == 0)) || sample "$launcher" >"$samples" &
	sampler=$!
	wait "$launcher" || status=$?
	wait "$sampler"
	return "$status"
}

soak_briefly()
{
	soak bash -c "$SOAK 0 $seed &&
		ronic-ctl set break=relaxed-cqe hold-time=20ms &&
		$SOAK 0 $seed 2>&1 | grep 'corrupt: '"
}

samples=$(mktemp)
trap 'rm -f "$samples"' EXIT

ktap_print_header
if ((minutes)); then
	ktap_set_plan 2
	ktap_test_result 'all data arrives intact' \
		soak $SOAK $((minutes * 60)) "$seed"
	ktap_test_result "QEMU's memory stays flat" is_flat
else
	ktap_set_plan 1
	ktap_test_result 'all data arrives intact, unless the hardware is faulty' \
		soak_briefly
fi
ktap_finished
