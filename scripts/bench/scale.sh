#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What the profiles cost, and what many active QPs do.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# by_profile LABEL higher|lower MEASURE [ARG...]
by_profile()
{
	local inorder typical hostile rxe siw

	ronic-ctl set profile=inorder
	inorder=$(medians "$3" ronic0 "${@:4}")
	ronic-ctl set profile=hostile
	hostile=$(SHORTER=20 medians "$3" ronic0 "${@:4}")
	ronic-ctl set profile=typical
	typical=$(medians "$3" ronic0 "${@:4}")
	rxe=$(or_dash medians "$3" rxe0 "${@:4}")
	siw=$(or_dash medians "$3" siw0 "${@:4}")

	row "$1" "$inorder" "$typical" "$(percent "$typical" "$inorder")" \
		"$hostile" "$(lead "$2" "$hostile" "$rxe" "$siw")"
}

guest()
{
	local one many

	pages ordinary
	add_peers

	heading Profiles inorder typical 'of inorder' hostile 'its lead'
	by_profile 'WRITE 64 KiB, MiB/s' higher mib_per_s write $((64 * KIB))
	by_profile 'WRITE 1024 KiB, MiB/s' higher mib_per_s write "$MIB"
	by_profile 'WRITE 64 B, thousands/s' higher k_per_s write 64
	by_profile 'SEND 64 B, us' lower typical_us send 64

	# perftest counts its iterations for each QP.
	heading 'Active QPs' 1 1000 share
	one=$(medians k_per_s ronic0 write 64)
	many=$(SHORTER=500 medians k_per_s ronic0 write 64 -q 1000)
	row 'WRITE 64 B, thousands/s' "$one" "$many" "$(percent "$many" "$one")"
}

host()
{
	in_guest -- "$SELF" guest
}

main "$@"
