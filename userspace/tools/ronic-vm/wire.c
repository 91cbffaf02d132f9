// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The Ethernet segment. Every other guest has one wire, a Unix socket, to
 * guest 0. Where a QEMU has more to join than one NIC to one wire, a hub joins
 * them all. NIC n uses the netdev "net<n>".
 */
#include <errno.h>
#include <sys/socket.h>

#include "vm.h"

/* The kernel grants as much of this as net.core.wmem_max allows. */
#define SOCKET_BUFFER (4 << 20)

/* A lone NIC needs none: it loops back by itself. */
bool wire_has_netdevs(void)
{
	return options.guests > 1 || options.nics > 1;
}

void make_socket_pair(int ends[2])
{
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		die("cannot make a socket: %s", g_strerror(errno));
}

static void plug(struct guest *guest, int fd)
{
	setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){ SOCKET_BUFFER }, sizeof(int));
	guest->wires[guest->nr_wires++] = fd;
}

void wire_connect(struct guest *guests)
{
	for (unsigned int rank = 1; rank < options.guests; rank++) {
		int ends[2];

		make_socket_pair(ends);
		plug(&guests[0], ends[0]);
		plug(&guests[rank], ends[1]);
	}
}

static void add_stream(GPtrArray *argv, const char *name, unsigned int n)
{
	add_option(argv, "-netdev",
		   "stream,id=%s%u,server=off,addr.type=fd,addr.str=%u",
		   name, n, FD_WIRE + n);
}

void wire_add_netdevs(GPtrArray *argv, unsigned int rank)
{
	unsigned int wires = rank ? 1 : options.guests - 1;

	if (!wire_has_netdevs())
		return;

	if (wires == 1 && options.nics == 1) {
		add_stream(argv, "net", 0);
		return;
	}

	for (unsigned int n = 0; n < options.nics; n++)
		add_option(argv, "-netdev", "hubport,id=net%u,hubid=0", n);
	for (unsigned int n = 0; n < wires; n++) {
		add_stream(argv, "wire", n);
		add_option(argv, "-netdev",
			   "hubport,id=uplink%u,hubid=0,netdev=wire%u", n, n);
	}
}
