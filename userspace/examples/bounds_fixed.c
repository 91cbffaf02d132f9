// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The fix for bounds_bug.c: wrap round when the next record's end would not fit.
 *
 *	ronic-vm --check -- bounds_fixed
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
		if (offset + RECORD_SIZE > BUFFER_SIZE)
			offset = 0;

		pair_write(&pair, .offset = offset, .length = RECORD_SIZE, .signaled = true);
		rc_wait(pair.sender.cq);
	}
	puts("all the records were written");
	return 0;
}
