# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2154 # guest.sh sets "port" and "logs" for each case
#
# The programs that come with libibverbs and librdmacm.

# pingpong TYPE SIZE SERVER_DEVICE [OPTION...]
pingpong()
{
	local command=("ibv_$1_pingpong" -g 1 -c -s "$2" -n "$ROUNDS" -p "$port"
		"${@:4}")

	serve "tcp_listens $port" "${command[@]}" -d "$3"
	client "${command[@]}" -d ronic0 localhost
	printed client "$ROUNDS iters in"
	[[ $(<"$logs/server") != *'invalid data'* ]] || fail "the data is wrong"
	carried $((ROUNDS * $2))
	carried $((ROUNDS * $2)) "$3"
}

for type in rc:16384 uc:16384 ud:2048 srq:16384; do
	size=${type#*:} type=${type%:*}
	add "rdma_core.pingpong_$type" pingpong "$type" "$size" ronic0
	add "rdma_core.pingpong_${type}_events" pingpong "$type" "$size" ronic0 -e
	add "rdma_core.pingpong_${type}_wire" pingpong "$type" "$size" ronic1
done
add rdma_core.pingpong_rc_new_post pingpong rc 16384 ronic0 -N
add rdma_core.pingpong_rc_timestamps pingpong rc 16384 ronic0 -t

# The rest take the server's device and address. The client is on ronic0.

cm_rping()
{
	local command=(rping -V -C "$ROUNDS" -S 4096 -a "$2" -p "$port")

	serve "cm_listens $port" "${command[@]}" -s
	client "${command[@]}" -c -I "$NIC0"
	carried $((ROUNDS * 4096))
	carried $((ROUNDS * 4096)) "$1"
}

# cm_connections DEVICE ADDRESS ucmatose|udaddy
cm_connections()
{
	local command=("$3" -c 4 -C 10 -S 1000)

	if [[ $3 == udaddy ]]; then
		port=7174
	else
		command+=(-p "$port")
	fi
	serve "cm_listens $port" "${command[@]}" -b "$2"
	client "${command[@]}" -b "$NIC0" -s "$2"
	printed client 'return status 0'
	carried 40000
	carried 40000 "$1"
}

# The client cannot choose its address, so it is on the server's NIC.
cm_rdma_server()
{
	serve "cm_listens $port" rdma_server -s "$2" -p "$port"
	client rdma_client -s "$2" -p "$port"
	printed client 'end 0'
	counted "$1" rx_packets 2
}

has_joined()
{
	[[ -e $logs/server && $(<"$logs/server") == *'joined dgid'* ]]
}

# The sender destroys its QP without waiting for its sends, so a NIC that
# fetches them late never sends them.
cm_mckey()
{
	local command=(mckey -m 239.1.2.3 -C 10 -S 1000)

	trap 'ronic-ctl set fetch-delay=default' EXIT
	ronic-ctl set fetch-delay=0
	serve has_joined stdbuf -oL "${command[@]}" -b "$2"
	client "${command[@]}" -b "$NIC0" -s
	printed server 'return status 0'
	carried 10000 "$1"
}

for way in ":ronic0 $NIC0" "_wire:ronic1 $NIC1"; do
	add "rdma_core.rping${way%:*}" cm_rping "${way#*:}"
	add "rdma_core.ucmatose${way%:*}" cm_connections "${way#*:}" ucmatose
	add "rdma_core.udaddy${way%:*}" cm_connections "${way#*:}" udaddy
	add "rdma_core.mckey${way%:*}" cm_mckey "${way#*:}"
done
add rdma_core.rdma_server cm_rdma_server ronic0 "$NIC0"
