// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Registered memory.
 */
#include <sys/mman.h>

#include "lib.h"

struct buf buf_register(const struct nic *nic, void *data, size_t len,
			unsigned int access)
{
	struct ibv_mr *mr = must(ibv_reg_mr(nic->pd, data, len, access));

	return (struct buf){
		.data = data,
		.len = len,
		.lkey = mr->lkey,
		.rkey = mr->rkey,
		.mr = mr,
	};
}

struct buf buf_alloc(const struct nic *nic, size_t len, unsigned int access)
{
	void *data = mmap(NULL, len, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(data != MAP_FAILED);
	return buf_register(nic, data, len, access);
}

void buf_free(struct buf buf)
{
	must_0(ibv_dereg_mr(buf.mr));
	must_0(munmap(buf.data, buf.len));
}

struct buf slice(struct buf buf, size_t offset, size_t len)
{
	if (offset > buf.len || len > buf.len - offset)
		fail("%zu bytes at %zu are not within %zu", len, offset, buf.len);
	buf.data += offset;
	buf.len = len;
	return buf;
}

struct ibv_sge buf_sge(struct buf buf)
{
	return (struct ibv_sge){
		.addr = (uintptr_t)buf.data,
		.length = buf.len,
		.lkey = buf.lkey,
	};
}

/* Has no period that divides a page, so misplaced data does not match. */
static uint8_t pattern(unsigned int seed, size_t offset)
{
	return 1 + (seed + offset * 7 + (offset >> 12)) % 251;
}

void buf_fill(struct buf buf, unsigned int seed)
{
	for (size_t i = 0; i < buf.len; i++)
		buf.data[i] = pattern(seed, i);
}

bool buf_matches(struct buf buf, unsigned int seed)
{
	for (size_t i = 0; i < buf.len; i++)
		if (buf.data[i] != pattern(seed, i))
			return false;
	return true;
}

bool buf_is_zero(struct buf buf)
{
	for (size_t i = 0; i < buf.len; i++)
		if (buf.data[i])
			return false;
	return true;
}
