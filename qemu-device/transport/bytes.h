/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Big-endian fields of 1 to 8 bytes, one after another. The caller has checked
 * that there is room.
 */
#ifndef RONIC_BYTES_H
#define RONIC_BYTES_H

#include "base.h"

static inline void ronic_put(u8 **at, u64 value, size_t size)
{
	u64 raw = htobe64(value);

	memcpy(*at, (u8 *)&raw + sizeof(raw) - size, size);
	*at += size;
}

static inline u64 ronic_peek(const u8 *at, size_t size)
{
	u64 raw = 0;

	memcpy((u8 *)&raw + sizeof(raw) - size, at, size);
	return be64toh(raw);
}

static inline u64 ronic_get(const u8 **at, size_t size)
{
	*at += size;
	return ronic_peek(*at - size, size);
}

#endif /* RONIC_BYTES_H */
