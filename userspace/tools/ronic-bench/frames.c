// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A ping-pong of bare Ethernet frames: what the wire costs with no RDMA on it.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <stdbool.h>
#include <sys/socket.h>

#include "bench.h"

#define RESEND_MS	100
#define PATIENCE_MS	30000

union frame {
	struct {
		guint32 round;
		bool last;
	};
	char bytes[64];
};

struct port {
	int fd;
	struct sockaddr_ll everyone;
};

static struct port open_port(const char *netdev, int timeout_ms)
{
	struct timeval timeout = { timeout_ms / 1000, timeout_ms % 1000 * 1000 };
	struct port port = {
		.everyone = {
			.sll_family = AF_PACKET,
			.sll_protocol = htons(ETH_P_802_EX1),
			.sll_ifindex = if_nametoindex(netdev),
			.sll_halen = ETH_ALEN,
			.sll_addr = { 0xff, 0xff, 0xff, 0xff, 0xff, 0xff },
		},
	};

	if (!port.everyone.sll_ifindex)
		err(EXIT_TROUBLE, "%s", netdev);
	port.fd = socket(AF_PACKET, SOCK_DGRAM, 0);
	if (port.fd < 0 ||
	    bind(port.fd, (struct sockaddr *)&port.everyone, sizeof(port.everyone)) ||
	    setsockopt(port.fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)))
		err(EXIT_TROUBLE, "packet socket");
	return port;
}

static void transmit(const struct port *port, const union frame *frame)
{
	if (sendto(port->fd, frame, sizeof(*frame), 0,
		   (struct sockaddr *)&port->everyone, sizeof(port->everyone)) < 0)
		err(EXIT_TROUBLE, "sendto");
}

/* Returns false after the port's time-out. */
static bool receive(const struct port *port, union frame *frame)
{
	if (recv(port->fd, frame, sizeof(*frame), 0) >= 0)
		return true;
	if (errno != EAGAIN)
		err(EXIT_TROUBLE, "recv");
	return false;
}

/* It sends again, since the other side may not have started yet. */
static void round_trip(const struct port *port, const union frame *frame)
{
	union frame answer;

	for (int waited = 0; waited < PATIENCE_MS; waited += RESEND_MS) {
		transmit(port, frame);
		while (receive(port, &answer))
			if (answer.round == frame->round)
				return;
	}
	errx(EXIT_TROUBLE, "no answer");
}

void bench_ping(char **args)
{
	struct port port = open_port(args[0], RESEND_MS);
	long rounds = number(args[1]);
	double *samples = g_new(double, rounds);

	for (long i = 0; i < rounds; i++) {
		union frame frame = { .bytes = {} };
		double start = now_ns();

		frame.round = i;
		frame.last = i == rounds - 1;
		round_trip(&port, &frame);
		samples[i] = now_ns() - start;
	}
	printf("%.2f\n", median(samples, rounds) / 2 / 1000);
	g_free(samples);
}

void bench_pong(char **args)
{
	struct port port = open_port(args[0], PATIENCE_MS);
	union frame frame;

	do {
		if (!receive(&port, &frame))
			errx(EXIT_TROUBLE, "no ping");
		transmit(&port, &frame);
	} while (!frame.last);
}
