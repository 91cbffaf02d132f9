# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2154 # guest.sh sets "port" and "logs" for each case
#
# The kernel's own consumers: NVMe over Fabrics and NFS, both ends of each.

# shellcheck source=scripts/nvmet.sh
. scripts/nvmet.sh

readonly MIB=$((1 << 20))
readonly STORE=/run/store

# make_data MIB: $STORE/data, in memory. Random bytes are slow to make, so they
# repeat, but with an odd period: no two sectors are alike.
make_data()
{
	local period=$((4 * MIB + 1)) copies=() i

	mkdir -p "$STORE"
	mount -t tmpfs -o size=100%,huge=always store "$STORE"
	head -c "$period" /dev/urandom >"$STORE/period"
	for ((i = 0; i < $1; i += 4)); do
		copies+=("$STORE/period")
	done
	cat "${copies[@]}" >"$STORE/data"
	truncate -s "$1M" "$STORE/data"
}

write_data()
{
	dd if="$STORE/data" of="$1" bs=4M oflag=direct conv=notrunc status=none
}

# moved MIB DEVICE...: each NIC placed that much, and as relaxed writes.
moved()
{
	local device

	for device in "${@:2}"; do
		carried $(($1 * MIB)) "$device"
		counted "$device" tlps_relaxed $(($1 * MIB / 512))
	done
}

connected_qps()
{
	rdma resource show qp link ronic0/1 type RC state RTS | wc -l
}

# An idle end does not notice that its peer has gone, so some QPs may remain.
has_fewer_qps()
{
	(($(connected_qps) < $1))
}

# write_through_bounce FILE: the link is down until a connection has broken.
write_through_bounce()
{
	local handshakes=/sys/class/infiniband/ronic0/ports/1/cm_tx_msgs/rtu
	local qps writer before

	qps=$(connected_qps)
	ronic-ctl -d ronic0 set fault=link=down
	write_data "$1" &
	writer=$!
	await has_fewer_qps "$qps"
	[[ -e /proc/$writer ]] || fail "the write ended while the link was down"

	echo "the connection broke at $SECONDS s"
	before=$(<"$handshakes")
	ronic-ctl -d ronic0 set fault=none
	wait "$writer"
	(($(<"$handshakes") > before)) || fail "there was no new connection"
}

nvme_stop()
{
	set +e
	ronic-ctl set fault=none
	nvme disconnect -n "$NQN"
	nvmet_remove
	umount -l "$STORE"
}

nvme_has_disk()
{
	disk=$(compgen -G '/dev/nvme*n1')
}

# nvme_case MIB WRITER TARGET_DEVICE TARGET_ADDRESS: the host is on ronic0.
nvme_case()
{
	local disk

	trap nvme_stop EXIT
	make_data "$1"
	truncate -r "$STORE/data" "$STORE/disk"
	nvmet_export "$STORE/disk"
	nvmet_listen 1 "$4" "$port"
	nvme connect -t rdma -n "$NQN" -a "$4" -s "$port" -w "$NIC0" \
		--reconnect-delay 1
	await nvme_has_disk

	"$2" "$disk"
	moved "$1" "$3"
	mark
	blockdev --setra 8192 "$disk"
	cmp "$STORE/data" "$disk"
	moved "$1" ronic0
}

add storage.nvme_short nvme_case 16 write_data ronic0 "$NIC0"
limit=300 add storage.nvme_gib nvme_case 1024 write_data ronic1 "$NIC1"
limit=90 add storage.nvme_bounce nvme_case 16 write_through_bounce ronic1 "$NIC1"

nfs_start_server()
{
	modprobe -a nfsd rpcrdma
	mount -t nfsd nfsd /proc/fs/nfsd
	mkdir "$STORE/export" "$STORE/mount"
	exportfs -i -o rw,fsid=0,insecure,no_root_squash "$NIC0:$STORE/export"
	rpc.mountd --foreground --no-nfs-version 3 &
	rpc.nfsd --no-nfs-version 3 --grace-time 10 --rdma="$port" 4
	# There are no clients of an earlier server to wait for. A kernel that keeps
	# no record of clients, as Debian's 7.3, refuses this and waits all the same.
	echo Y >/proc/fs/nfsd/v4_end_grace || true
}

nfs_stop()
{
	set +e
	ronic-ctl set fault=none
	umount "$STORE/mount"
	rpc.nfsd 0
	exportfs -ua
	umount /proc/fs/nfsd
	umount -l "$STORE"
}

nfs_mount()
{
	mount -t nfs -o "vers=4.2,proto=rdma,port=$port" "$NIC0:/" "$STORE/mount"
}

# nfs_case MIB WRITER: the client cannot choose its address, so this loops back.
nfs_case()
{
	local file=$STORE/mount/file

	trap nfs_stop EXIT
	make_data "$1"
	nfs_start_server
	nfs_mount

	"$2" "$file"
	moved "$1" ronic0
	mark
	cmp "$STORE/data" "$file"
	moved "$1" ronic0
}

limit=60 add storage.nfs_short nfs_case 16 write_data
limit=300 add storage.nfs_gib nfs_case 1024 write_data
limit=90 add storage.nfs_bounce nfs_case 16 write_through_bounce
