/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * One side of a litmus test, as its rows and its rounds both see it.
 */
#ifndef RONIC_SELFTESTS_LITMUS_SIDE_H
#define RONIC_SELFTESTS_LITMUS_SIDE_H

#include "litmus.h"

/* A region is the data, which is two packets, then a flag and a counter. */
#define DATA_BYTES	8192
#define FLAG_OFFSET	DATA_BYTES
#define COUNTER_OFFSET	(DATA_BYTES + 512)
#define REGION_BYTES	(DATA_BYTES + 4096)

/* What a side tells its peer. */
struct card {
	struct address address;
	struct buf region[2];	/* strict, relaxed */
	struct buf source;	/* full of the tag */
};

struct litmus_side {
	struct end *end;
	struct card own, peer;
	uint8_t tag;		/* differs from round to round */
	uint64_t atomics;	/* so far, this round's included */
};

static inline struct buf data(const struct card *card,
			      const struct litmus_row *row)
{
	return slice(card->region[row->relaxed_data], 0, DATA_BYTES);
}

#endif /* RONIC_SELFTESTS_LITMUS_SIDE_H */
