#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What a guest promises when its command starts.

# shellcheck source=selftests/host/launcher/facts.sh
. ./facts.sh

port=/sys/class/infiniband/ronic0/ports/1

bind_link_local()
{
	ping -c 1 -W 5 "fe80::5054:ff:fe00:201%$(<$port/gid_attrs/ndevs/0)"
}

clock_calls()
{
	strace -e trace=clock_gettime,gettimeofday date 2>&1 | grep -c '('
}

map_huge_page()
{
	echo 2 >/proc/sys/vm/nr_hugepages &&
		python3 -c 'import mmap, os
fd = os.open("/dev/hugepages/x", os.O_RDWR | os.O_CREAT)
os.ftruncate(fd, 2 << 20)
mmap.mmap(fd, 0)[0] = 1'
}

map_shared_file()
{
	echo abc >mapped &&
		python3 -c 'import mmap
with open("mapped", "r+b") as f, mmap.mmap(f.fileno(), 0) as m:
	m[0:1] = b"X"' && [[ $(<mapped) == Xbc ]]
}

compile_and_run()
{
	gcc -o devices devices.c -libverbs && prints '^ronic0$' ./devices
}

new_file_is_past()
{
	: >made && sleep 0.2 && : >/tmp/made && [[ /tmp/made -nt made ]]
}

reload_driver()
{
	rmmod ronic && modprobe ronic && ronic-net-up && pingpong ronic0 ronic0 1
}

fact "the port is active" prints ACTIVE cat $port/state
fact "the link-local address is usable at once" bind_link_local
fact "GID 0 is link-local" prints '^fe80:.*:fe00:0201$' cat $port/gids/0
fact "GID 1 is IPv4" prints ':ffff:c000:0201$' cat $port/gids/1
fact "GID 0 carries traffic" pingpong ronic0 ronic0 0
fact "GID 1 carries traffic" pingpong ronic0 ronic0 1
fact "rdma_cm connects" cm_ping 192.0.2.1 192.0.2.1
fact "the provider loads in an empty environment, and the MTU is 4096" \
	prints 'active_mtu:.*4096' env -i /usr/bin/ibv_devinfo
fact "ronic-ctl is on the PATH" command -v ronic-ctl
fact "the host name is guest0" prints '^guest0$' uname -n
fact "localhost resolves" prints '^127.0.0.1 ' getent ahostsv4 localhost
fact "there is no route out" fails ip route get 198.51.100.1
fact "the user is root" test "$UID" = 0
fact "locked memory has no limit" prints '^unlimited$' ulimit -l
fact "the usual places are writable" touch /{tmp,dev/shm,etc,root,var/tmp}/x
fact "debugfs and configfs are mounted" \
	test -d /sys/kernel/debug/block -a -d /sys/kernel/config/rdma_cm
fact "the kernel loads modules on demand" ip link add type dummy
fact "the clock needs no system call" prints '^0$' clock_calls
fact "the clock is not behind the host's" new_file_is_past
fact "the CPU has a frequency" prints '^cpu MHz.*: [0-9]{3,4}\.' cat /proc/cpuinfo
fact "there are two CPUs" prints '^2$' nproc
fact "huge pages can be mapped" map_huge_page
fact "a shared file can be mapped for writing" map_shared_file
fact "a verbs program compiles and runs in the shared directory" compile_and_run
fact "the promised tools are there" \
	type gdb make lspci ib_write_bw rping /usr/bin/python3
fact "pyverbs is there" python3 -c 'import pyverbs.device'
fact "ronic-net-up restores a reloaded driver" reload_driver
