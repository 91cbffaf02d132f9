# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# An NVMe over Fabrics target in a guest, for the tests and the benchmarks.

readonly NQN=nqn.2014-08.org.example:ronic
readonly NVMET=/sys/kernel/config/nvmet

# nvmet_export FILE: as the only disk of the subsystem NQN.
nvmet_export()
{
	local subsystem=$NVMET/subsystems/$NQN

	modprobe -a nvmet-rdma nvme-rdma
	mkdir "$subsystem" "$subsystem/namespaces/1"
	echo 1 >"$subsystem/attr_allow_any_host"
	echo "$1" >"$subsystem/namespaces/1/device_path"
	echo 1 >"$subsystem/namespaces/1/buffered_io"
	echo 1 >"$subsystem/namespaces/1/enable"
}

# nvmet_listen ID ADDRESS PORT
nvmet_listen()
{
	local port=$NVMET/ports/$1

	mkdir "$port"
	echo rdma >"$port/addr_trtype"
	echo ipv4 >"$port/addr_adrfam"
	echo "$2" >"$port/addr_traddr"
	echo "$3" >"$port/addr_trsvcid"
	ln -s "$NVMET/subsystems/$NQN" "$port/subsystems/"
}

nvmet_remove()
{
	rm "$NVMET"/ports/*/subsystems/"$NQN"
	rmdir "$NVMET"/ports/* "$NVMET/subsystems/$NQN"{/namespaces/1,}
}
