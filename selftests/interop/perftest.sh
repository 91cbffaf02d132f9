# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# perftest: each verb on each QP type, with each option that perftest accepts.

# perftest TOOL TYPE MESSAGES [OPTION...]
perftest()
{
	local size=2048 ready=tcp_listens
	local command=("$1" -d ronic0 -c "$2" -F -n "$ROUNDS" -p "$port" "${@:4}")

	if [[ $1 == ib_atomic_* ]]; then
		size=8
	else
		command+=(-s "$size")
	fi
	# On a busy host its estimate of the clock's rate fails, and times are "inf".
	[[ $1 != *_lat ]] || command+=(--report-cycles)
	[[ " ${*:4} " != *' -R '* ]] || ready=cm_listens

	serve "$ready $port" "${command[@]}"
	client "${command[@]}" "$NIC0"
	printed client $'\n'" *$size +[0-9]+ +[0-9.]+"
	if ((size == 8)); then
		counted ronic0 rx_packets $((2 * $3))
	else
		carried $(($3 * size))
	fi
}

# add_verb NAME TOOL 'TYPE...' [OPTION...]
add_verb()
{
	local kind type name command

	for kind in bw lat; do
		for type in $3; do
			name=perftest.$1_${kind}_${type,,}
			command=(perftest "ib_$2_$kind" "$type")

			add "$name" "${command[@]}" "$ROUNDS" "${@:4}"
			[[ $type == UC ]] ||
				add "${name}_cm" "${command[@]}" "$ROUNDS" "${@:4}" -R
			[[ $2 != send ]] ||
				add "${name}_srq" "${command[@]}" "$ROUNDS" --use-srq
			[[ $kind == bw ]] || continue
			add "${name}_both" "${command[@]}" $((2 * ROUNDS)) "${@:4}" -b
			add "${name}_qps" "${command[@]}" $((64 * ROUNDS)) "${@:4}" -q 64
		done
	done
}

add_verb send send 'RC UC UD'
add_verb write write 'RC UC'
add_verb write_imm write 'RC UC' --write_with_imm
add_verb read read RC
add_verb fetch_add atomic RC -A FETCH_AND_ADD
add_verb cmp_swap atomic RC -A CMP_AND_SWAP
