#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# In a guest of --root-port 8086:6f04,default --nics 2 --max-payload 512
# --ido --iommu.

# shellcheck source=selftests/host/launcher/facts.sh
. ./facts.sh

device()
{
	realpath "/sys/class/infiniband/ronic$1/device"
}

root_port()
{
	device "$1" | cut -d / -f 5
}

netdev()
{
	cat "/sys/class/infiniband/ronic$1/ports/1/gid_attrs/ndevs/0"
}

show()
{
	lspci -nvv -s "$(basename "$1")"
}

fact "ronic0 and ronic1 share a root port" test "$(root_port 0)" = "$(root_port 1)"
fact "ronic2 is below another" test "$(root_port 0)" != "$(root_port 2)"
fact "--root-port names the first" prints 8086:6f04 show "$(root_port 0)"
fact "and not the second" fails prints 8086:6f04 show "$(root_port 3)"
fact "--max-payload" prints 'MaxPayload 512 bytes, MaxReadReq' show "$(device 1)"
fact "--ido" prints 'IDOReq\+' show "$(device 3)"
fact "--iommu" prints '^DMA$' cat "$(device 0)/iommu_group/type"

for peer in 1 3; do
	address=192.0.2.$((peer + 1))

	fact "ronic0 reaches ronic$peer by GID 0" pingpong ronic$peer ronic0 0
	fact "ronic0 reaches ronic$peer by GID 1" pingpong ronic$peer ronic0 1
	fact "ronic0 reaches ronic$peer by rdma_cm" cm_ping $address 192.0.2.1
	fact "ronic0 reaches ronic$peer by IP" ping -c 1 -W 5 -I 192.0.2.1 $address
	fact "it resolved the MAC address of ronic$peer" \
		prints "52:54:00:00:02:0$((peer + 1))" \
		ip neighbour show $address dev "$(netdev 0)"
done
fact "ronic2 still reaches itself" pingpong ronic2 ronic2 1
fact "ronic-net-up can be repeated" ronic-net-up
fact "the NICs reach each other after that" cm_ping 192.0.2.3 192.0.2.2
