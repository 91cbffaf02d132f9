# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2154 # guest.sh sets "port" and "logs" for each case
#
# qperf, libfabric, UCX and Open MPI.

# qperf knows of no GIDs, so on RoCE it has only what rdma_cm connects: RC.
# Each test runs for a second. The server's child then crashes, as it takes the
# listening ID for the one with the QP.
qperf_test()
{
	serve "tcp_listens $port" qperf -lp "$port"
	run qperf -lp "$port" -cm1 -t 1 "$NIC0" "$1"
	printed client '(bw|latency|msg_rate) += +[0-9.]*[1-9]'
	counted ronic0 rx_packets "$ROUNDS"
}

for name in bw bi_bw lat rdma_{read,write}_{bw,lat} rdma_write_poll_lat \
	{compare_swap,fetch_add}_mr; do
	add "middleware.qperf_$name" qperf_test "rc_$name"
done
add middleware.qperf_verify_compare_swap qperf_test ver_rc_compare_swap
add middleware.qperf_verify_fetch_add qperf_test ver_rc_fetch_add

# libfabric ENDPOINT SIZE DOMAIN
libfabric()
{
	local command=(fi_pingpong -p verbs -e "$1" -S "$2" -d "$3" -I "$ROUNDS" -c)

	serve "tcp_listens $port" "${command[@]}" -B "$port"
	client "${command[@]}" -P "$port" "$NIC0"
	carried $((2 * ROUNDS * $2))
}

add middleware.libfabric_msg libfabric msg 4096 ronic0
add middleware.libfabric_rdm libfabric rdm 4096 ronic0
add middleware.libfabric_dgram libfabric dgram 1024 ronic0-dgram

# UCX may use nothing but ronic0. Its GPU modules take seconds to load.
readonly UCX=(UCX_NET_DEVICES=ronic0:1 'UCX_MODULES=ib,rdmacm')

# ucx TRANSPORT TEST SIZE [OPTION...]
ucx()
{
	local command=(env "${UCX[@]}" "UCX_TLS=$1" ucx_perftest -P 0 -p "$port"
		"${@:4}")

	serve "tcp_listens $port" "${command[@]}"
	client "${command[@]}" localhost -t "$2" -s "$3" -n "$ROUNDS" -w 10
	printed client "Final: +$ROUNDS "
	if (($3 == 8)); then
		counted ronic0 rx_packets "$ROUNDS"
	else
		carried $((ROUNDS * $3))
	fi
}

# uct TRANSPORT TEST SIZE LAYOUT: without UCX's protocol layer.
uct()
{
	ucx "$1" "$2" "$3" -D "$4" -x "$1" -d ronic0:1
}

for type in rc ud; do
	add "middleware.ucx_${type}_am_lat" uct "${type}_verbs" am_lat 32 short
	add "middleware.ucx_${type}_am_bw" uct "${type}_verbs" am_bw 2048 bcopy
done
add middleware.ucx_rc_put_lat uct rc_verbs put_lat 32 short
add middleware.ucx_rc_put_bw uct rc_verbs put_bw 65536 zcopy
add middleware.ucx_rc_get uct rc_verbs get 65536 zcopy
add middleware.ucx_rc_fadd uct rc_verbs fadd 8 short
add middleware.ucx_rc_cswap uct rc_verbs cswap 8 short
# RC endpoints are wired up over UD.
add middleware.ucx_rc_tag_bw ucx rc_verbs,ud_verbs tag_bw 262144
add middleware.ucx_ud_tag_bw ucx ud_verbs tag_bw 65536

# allreduce TRANSPORTS [OPTION...]: the largest vector is 1 MiB.
allreduce()
{
	local variable exports=()

	for variable in "${UCX[@]}" "UCX_TLS=$1,self"; do
		exports+=(-x "$variable")
	done
	run mpirun --allow-run-as-root -n 2 "${@:2}" "${exports[@]}" \
		--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any \
		--mca btl self --mca coll basic,libnbc,tuned \
		"$ALLREDUCE"
	printed client '2 ranks agree'
	carried $((1 << 20))
}

limit=90 add middleware.mpi_rc allreduce rc_verbs,ud_verbs
limit=90 add middleware.mpi_ud allreduce ud_verbs
limit=90 add guests.mpi allreduce rc_verbs,ud_verbs -H guest0,guest1
