/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The page lists that describe a ring or a region to the device.
 */
#ifndef RONIC_PAGE_LIST_H
#define RONIC_PAGE_LIST_H

#include "ronic.h"

/* Needed only during the command that refers to it. */
struct ronic_page_list {
	struct ronic_list_chunk *chunks;
	size_t num_chunks;
};

int ronic_list_umem(struct ronic_dev *dev, struct ronic_page_list *list,
		    struct ib_umem *umem, struct ronic_buffer_desc *desc);
int ronic_list_ring(struct ronic_dev *dev, struct ronic_page_list *list,
		    const struct ronic_ring_mem *mem,
		    struct ronic_ring_desc *desc);
void ronic_list_free(struct ronic_dev *dev, struct ronic_page_list *list);

#endif /* RONIC_PAGE_LIST_H */
