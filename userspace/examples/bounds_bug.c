// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A bug: wrap round a ring in the peer's memory one record too late.
 *
 * All that verbs tells the sender is "remote access error". The checker says
 * which bytes missed which region. bounds_fixed.c has the fix.
 *
 *	ronic-vm --check -- bounds_bug
 */
#include <stdio.h>

#include "lib/pair.h"

#define RECORD_SIZE	100
#define RECORDS		30

int main(int argc, char **argv)
{
	struct pair pair = pair_create(open_device(argc, argv), (struct pair_attr){});
	size_t offset = 0;

	for (int i = 0; i < RECORDS; i++, offset += RECORD_SIZE) {
		/* WRONG. A record that starts inside may end outside. */
		if (offset >= BUFFER_SIZE)
			offset = 0;

		pair_write(&pair, .offset = offset, .length = RECORD_SIZE, .signaled = true);
		rc_wait(pair.sender.cq);
	}
	puts("all the records were written");
	return 0;
}
