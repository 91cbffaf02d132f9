#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What goes through the guest's kernel: rdma_cm, NVMe over Fabrics, and TCP.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=../nvmet.sh
. scripts/nvmet.sh

PACKAGES=fio,iperf3

address_of()
{
	case $1 in
	rxe0) echo "$RXE_ADDRESS" ;;
	siw0) echo "$SIW_ADDRESS" ;;
	*) echo 192.0.2.1 ;;
	esac
}

cm_is_listening()
{
	rdma resource show cm_id state LISTEN | grep ":$1 " >/dev/null
}

# connection_ms DEVICE COUNT: to make that many at once, use each, and part.
connection_ms()
{
	local address port=$((10000 + BASHPID % 20000)) start
	local command=(timeout 60 ucmatose -c "$2" -C 1 -p "$port")

	address=$(address_of "$1")
	"${command[@]}" -b "$address" >/dev/null &
	until cm_is_listening "$port"; do
		kill -0 $! || return
	done
	start=$EPOCHREALTIME
	"${command[@]}" -s "$address" >/dev/null && wait $! || return
	calc %.2f "($EPOCHREALTIME - $start) * 1000 / $2"
}

# A disk in memory, on a port of each device.
start_target()
{
	local device n=0

	head -c 64M /dev/zero >/dev/shm/disk
	nvmet_export /dev/shm/disk
	for device in ronic0 rxe0 siw0; do
		nvmet_listen $((++n)) "$(address_of "$device")" 4420
	done
}

# disk_mib_per_s DEVICE read|write BYTES
disk_mib_per_s()
{
	local disk column=7 status=0

	[[ $2 == read ]] || column=48
	echo "transport=rdma,traddr=$(address_of "$1"),trsvcid=4420,nqn=$NQN" \
		>/dev/nvme-fabrics || return
	until disk=$(compgen -G '/dev/nvme*n1'); do
		sleep 0.05
	done
	fio --name=bench --filename="$disk" --direct=1 --ioengine=libaio --thread \
		--iodepth=16 --rw="rand$2" --bs="$3" --time_based --runtime=1 --minimal |
		awk -F ';' "{ printf \"%.1f\\n\", \$$column / 1024 }" || status=$?
	echo 1 >"$(compgen -G '/sys/class/nvme/*/delete_controller')"
	return "$status"
}

loopback()
{
	add_peers
	heading 'Through the kernel' ronic rxe siw lead
	versus 'rdma_cm, 20 connections, ms each' lower connection_ms 20
	versus 'rdma_cm, 200 connections, ms each' lower connection_ms 200
	start_target
	versus 'NVMe-oF, read 4 KiB, MiB/s' higher disk_mib_per_s read 4k
	versus 'NVMe-oF, write 1 MiB, MiB/s' higher disk_mib_per_s write 1m
}

tcp_mib_per_s()
{
	on_server iperf3 --server --one-off >/dev/null &
	await_listener $! 5201
	iperf3 --client "$SERVER" --time 2 --format M |
		awk '/receiver/ { print int($7 + 0.5) }'
	wait $!
}

tcp()
{
	SERVER=guest1
	((RONIC_RANK)) || medians tcp_mib_per_s
}

host()
{
	local ronic virtio

	in_guest --with "$PACKAGES" -- "$SELF" loopback

	ronic=$(in_guest --with "$PACKAGES" --guests 2 -- "$SELF" tcp)
	virtio=$(in_guest --with "$PACKAGES" --guests 2 --rxe-guest 0 --rxe-guest 1 \
		-- "$SELF" tcp)
	heading 'Between two guests' ronic virtio-net lead
	row 'TCP, MiB/s' "${ronic#* }" "${virtio#* }" \
		"$(lead higher "${ronic#* }" "${virtio#* }")"
}

main "$@"
