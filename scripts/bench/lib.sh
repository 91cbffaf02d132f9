# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# What the benchmarks and the demo share. Such a script has a function "host",
# which runs others of its functions by in_guest, and ends with: main "$@"

set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

SELF=$(realpath -- "$0")
# shellcheck source=../lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
cd "$TOP"
SELF=${SELF#"$TOP"/}
# shellcheck source=perftest.sh
. scripts/bench/perftest.sh

export RUNS=${RUNS:-3}
export KIB=1024 MIB=1048576

main()
{
	"${@:-host}"
}

# in_guest [OPTION...] -- "$SELF" FUNCTION [ARG...]
in_guest()
{
	build/ronic-vm --timeout 20m --env RUNS "$@"
}

# medians COMMAND...: the median over RUNS runs of each figure that it prints.
medians()
{
	local runs=() result=() i

	for ((i = 0; i < RUNS; i++)); do
		runs+=("$("$@")") || return
	done
	for ((i = 1; i <= $(wc -w <<<"${runs[0]}"); i++)); do
		result+=("$(printf '%s\n' "${runs[@]}" | cut -d ' ' -f "$i" |
			sort -g | sed -n "$(((RUNS + 1) / 2))p")")
	done
	echo "${result[*]}"
}

# calc FORMAT EXPRESSION; max(a, b) and min(a, b) are known.
calc()
{
	awk "function max(a, b) { return a > b ? a : b }
	     function min(a, b) { return a < b ? a : b }
	     BEGIN { printf \"$1\", ($2) }"
}

percent()
{
	calc '%.0f%%' "100 * $1 / $2"
}

# row LABEL CELL...
row()
{
	printf '%-38s' "$1"
	printf ' %10s' "${@:2}"
	echo
}

# heading TITLE COLUMN...
heading()
{
	echo
	row "$@"
	row "$@" | sed 's/./-/g'
}

# pages ordinary|huge: what backs the buffers of the programs started next.
pages()
{
	echo never >/sys/kernel/mm/transparent_hugepage/enabled
	unset GLIBC_TUNABLES
	if [[ $1 == huge ]]; then
		echo 64 >/proc/sys/vm/nr_hugepages
		(($(</proc/sys/vm/nr_hugepages) == 64)) || die "too few huge pages"
		# This makes malloc() draw on that pool.
		export GLIBC_TUNABLES=glibc.malloc.hugetlb=2
	fi
}

# add_peer rxe|siw ADDRESS: a software device on a netdev of its own.
add_peer()
{
	ip link add "for-$1" mtu 4200 type dummy
	ip address add "$2/24" dev "for-$1"
	ip link set "for-$1" up
	rdma link add "${1}0" type "$1" netdev "for-$1"
}

add_peers()
{
	modprobe -a rdma_rxe iw_cm libcrc32c
	insmod /run/ronic/modules/siw.ko
	add_peer rxe "$RXE_ADDRESS"
	add_peer siw "$SIW_ADDRESS"
}

# or_dash COMMAND...: its figure, or "-" where a peer cannot do that. Then
# perftest may crash, as it does for UD on siw.
or_dash()
{
	(ulimit -c 0 && "$@") 2>/dev/null || echo -
}

# lead higher|lower RONIC PEER...: how many times better than the best peer.
lead()
{
	local order=-g best

	[[ $1 == lower ]] || order=-gr
	best=$(printf '%s\n' "${@:3}" | sed '/^-$/d' | sort "$order" | sed -n 1p)
	if [[ -z $best ]]; then
		echo -
	elif [[ $1 == lower ]]; then
		calc %.1fx "$best / $2"
	else
		calc %.1fx "$2 / $best"
	fi
}

# versus LABEL higher|lower MEASURE [ARG...]
#
# A row of "MEASURE DEVICE ARG..." on ronic, rxe and siw. Sets "ours".
versus()
{
	local rxe siw

	ours=$(medians "$3" ronic0 "${@:4}")
	rxe=$(or_dash medians "$3" rxe0 "${@:4}")
	siw=$(or_dash medians "$3" siw0 "${@:4}")
	row "$1" "$ours" "$rxe" "$siw" "$(lead "$2" "$ours" "$rxe" "$siw")"
}

# own_kib PID GUEST_MIB: what that QEMU has resident, less the guest's RAM and its
# translated code.
own_kib()
{
	awk -v ram=$(($2 * KIB)) '
		/^[0-9a-f]+-/ { data = $2 == "rw-p" }
		/^Size:/ { size = $2 }
		/^Rss:/ && data && size < ram { n += $2 }
		END { print n }' "/proc/$1/smaps"
}
