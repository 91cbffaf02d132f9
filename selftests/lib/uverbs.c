// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <endian.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi/ronic_queues.h"
#include "abi/ronic_regs.h"
#include "uverbs.h"

int uverbs_write(int fd, uint32_t command, const void *request, size_t size,
		 size_t response_size)
{
	struct {
		struct ib_uverbs_cmd_hdr header;
		uint8_t request[256];
	} message = { { command, (sizeof(message.header) + size) / 4, response_size / 4 } };

	must(size <= sizeof(message.request));
	memcpy(message.request, request, size);
	return write(fd, &message, sizeof(message.header) + size) < 0 ? errno : 0;
}

int uverbs_open(const struct nic *nic)
{
	struct {
		uint32_t async_fd, num_comp_vectors;
		struct ronic_ib_alloc_ucontext_resp driver;
	} response;
	struct ib_uverbs_get_context request = { (uintptr_t)&response };
	int fd = open(format("/dev/infiniband/%s", nic->ctx->device->dev_name),
		      O_RDWR | O_CLOEXEC);
	int error;

	must(fd >= 0);
	error = uverbs_write(fd, IB_USER_VERBS_CMD_GET_CONTEXT, &request,
			     sizeof(request), sizeof(response));
	close(error ? fd : response.async_fd);
	errno = error;
	return error ? -1 : fd;
}

struct cq_request cq_request(void)
{
	void *ring = mmap(NULL, RONIC_PAGE_SIZE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(ring != MAP_FAILED);
	return (struct cq_request){
		.driver = { { (uintptr_t)ring, sizeof(struct ronic_cqe), 0 }, 1 },
	};
}

int uverbs_create_cq(int fd, struct cq_request request, struct cq_response *response)
{
	struct ib_uverbs_create_cq core = {
		.response = (uintptr_t)response,
		.cqe = 1,
		.comp_channel = -1,
	};
	uint8_t both[sizeof(core) + sizeof(request)];

	memcpy(mempcpy(both, &core, sizeof(core)), &request, sizeof(request));
	return uverbs_write(fd, IB_USER_VERBS_CMD_CREATE_CQ, both, sizeof(both),
			    sizeof(*response));
}

/* It is a context's only mapping, so the core has given it offset 0. */
void *uverbs_map_doorbells(int fd)
{
	void *page = mmap(NULL, RONIC_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
			  fd, 0);

	must(page != MAP_FAILED);
	return page;
}

void doorbell_ring(void *page, uint32_t doorbell, uint32_t queue, uint32_t arg)
{
	__atomic_store_n((uint64_t *)(page + doorbell),
			 htole64((uint64_t)arg << RONIC_DB_ARG_SHIFT | queue),
			 __ATOMIC_SEQ_CST);
}
