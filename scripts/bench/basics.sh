#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Bandwidth, latency and message rate in loopback, against rxe, siw and memcpy.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

declare -A memcpy

# against_memcpy LABEL BYTES MIB_PER_S
against_memcpy()
{
	row "$1" "$3" "${memcpy[$2]}" "$(percent "$3" "${memcpy[$2]}")"
}

bandwidth()
{
	local op size shares=()

	heading 'Bandwidth, MiB/s' ronic rxe siw lead
	for size in $((64 * KIB)) "$MIB"; do
		for op in write read send; do
			local label="${op^^} $((size / KIB)) KiB"

			versus "$label" higher mib_per_s "$op" "$size"
			shares+=("$(against_memcpy "$label" "$size" "$ours")")
		done
	done

	heading 'Against host memcpy, MiB/s' ronic memcpy share
	printf '%s\n' "${shares[@]}"
	pages huge
	for op in write read send; do
		ours=$(medians mib_per_s ronic0 "$op" "$MIB")
		against_memcpy "${op^^} 1024 KiB, huge pages" "$MIB" "$ours"
	done
	pages ordinary
}

short_messages()
{
	local op both

	heading '64 B messages' ronic rxe siw lead
	for op in send write; do
		versus "${op^^} latency, us" lower typical_us "$op" 64
	done
	versus 'WRITE rate, thousands/s' higher k_per_s write 64

	heading 'The tail of the latency, us' median 99% ratio
	for op in send write; do
		both=$(medians typical_and_p99_us ronic0 "$op" 64)
		row "${op^^} 64 B" "${both% *}" "${both#* }" \
			"$(calc %.1fx "${both#* } / ${both% *}")"
	done
}

guest()
{
	memcpy=([$((64 * KIB))]=$1 [$MIB]=$2)
	pages ordinary
	add_peers
	bandwidth
	short_messages
}

host_memcpy()
{
	build/ronic-vm --no-boot -- build/guest/bin/ronic-bench memcpy "$1"
}

host()
{
	local small large

	small=$(host_memcpy $((64 * KIB)))
	large=$(host_memcpy "$MIB")
	in_guest -- "$SELF" guest "$small" "$large"
}

main "$@"
