// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Traffic for the host to disrupt. It carries out each order on its input and
 * then prints a line, or exits if it cannot:
 *
 *   start NIC PEER, must-flow, must-fail, kill	as in lib/traffic.h
 *   reboot	have the kernel shut its devices down, and restart
 */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/reboot.h>

#include "lib/traffic.h"

int main(void)
{
	char order[64], nic[64], peer[64];

	/* Linux 6.12 loses its 9p mounts in a suspend, and the provider is there. */
	must_0(mlockall(MCL_CURRENT));
	setlinebuf(stdout);

	while (scanf("%63s", order) == 1) {
		if (!strcmp(order, "start") && scanf("%63s %63s", nic, peer) == 2)
			traffic_start(nic, peer);
		else if (!strcmp(order, "must-flow"))
			traffic_must_flow();
		else if (!strcmp(order, "must-fail"))
			traffic_must_fail();
		else if (!strcmp(order, "kill"))
			traffic_kill();
		else if (!strcmp(order, "reboot"))
			must_0(reboot(RB_AUTOBOOT));
		else
			fail("there is no order '%s'", order);
		puts("done");
	}
	return 0;
}
