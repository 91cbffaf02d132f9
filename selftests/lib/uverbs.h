/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * What a process can do without libibverbs and the provider.
 */
#ifndef RONIC_SELFTESTS_UVERBS_H
#define RONIC_SELFTESTS_UVERBS_H

#include <rdma/ib_user_verbs.h>

#include "abi/ronic-abi.h"
#include "lib.h"

/*
 * Writes a command to a uverbs file, and returns 0 or an error number. A request
 * that has a response begins with its address, which the caller fills in.
 */
int uverbs_write(int fd, uint32_t command, const void *request, size_t size,
		 size_t response_size);
/* A file with a new context on the same NIC; or -1, and errno. */
int uverbs_open(const struct nic *nic);

struct cq_request {
	struct ronic_ib_create_cq driver;
	uint64_t beyond;
};

struct cq_response {
	uint32_t handle, depth;
	struct ronic_ib_create_cq_resp driver;
	uint64_t beyond;
};

/* A good request for a CQ of one entry, with a ring of its own. */
struct cq_request cq_request(void);
int uverbs_create_cq(int fd, struct cq_request request, struct cq_response *response);

/* The doorbell page of such a file, or of a context's cmd_fd. */
void *uverbs_map_doorbells(int fd);
void doorbell_ring(void *page, uint32_t doorbell, uint32_t queue, uint32_t arg);

#endif /* RONIC_SELFTESTS_UVERBS_H */
