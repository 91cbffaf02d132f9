// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Keeping in step with other guests.
 */
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

#include "peer.h"

/* A guest has a port for each guest that may call it. */
#define FIRST_PORT	18500

int guest_rank(void)
{
	return atoi(must(getenv("RONIC_RANK")));
}

int guest_count(void)
{
	return atoi(must(getenv("RONIC_SIZE")));
}

static struct addrinfo *address_of(int callee, int caller)
{
	const struct addrinfo hints = { .ai_family = AF_INET, .ai_socktype = SOCK_STREAM };
	struct addrinfo *address;

	must(!getaddrinfo(format("guest%d", callee), format("%d", FIRST_PORT + caller),
			  &hints, &address));
	return address;
}

static int answer(const struct addrinfo *address)
{
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), fd;

	must_0(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	must_0(bind(listener, address->ai_addr, address->ai_addrlen));
	must_0(listen(listener, 1));
	fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	must(fd >= 0);
	close(listener);
	return fd;
}

/* Until the test times out. */
static int call(const struct addrinfo *address)
{
	for (;; usleep(10000)) {
		int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

		if (!connect(fd, address->ai_addr, address->ai_addrlen))
			return fd;
		close(fd);
	}
}

int peer_connect(int rank)
{
	int own = guest_rank();
	int fd = own < rank ? answer(address_of(own, rank)) :
			      call(address_of(rank, own));

	must_0(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)));
	return fd;
}

void peer_exchange(int peer, const void *out, void *in, size_t len)
{
	if (send(peer, out, len, MSG_NOSIGNAL) != len ||
	    recv(peer, in, len, MSG_WAITALL) != len)
		fail("the peer has left the test");
}

void peer_meet(int peer)
{
	char byte = 0;

	peer_exchange(peer, &byte, &byte, 1);
}

void peer_connect_end(int peer, struct end *end)
{
	struct address address = end_address(end);

	peer_exchange(peer, &address, &address, sizeof(address));
	end_connect(end, address);
	peer_meet(peer);
}

struct buf peer_buf(int peer, struct buf own)
{
	peer_exchange(peer, &own, &own, sizeof(own));
	return own;
}
