/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Moving payload. It stays where it is, in the device or in guest memory, until
 * the one copy that takes it to its destination.
 */
#ifndef RONIC_PAYLOAD_H
#define RONIC_PAYLOAD_H

#include "nic/buffer.h"

/* A range of a buffer whose key has been checked. Never empty. */
struct ronic_span {
	const struct ronic_buffer *buffer;
	u64 offset;
	u32 length;
	bool relaxed;
};

/* A place in an array of spans. */
struct ronic_cursor {
	const struct ronic_span *span;
	u32 offset;
	struct ronic_cargo cargo;
};

/* Bytes to be read once, from the front. */
struct ronic_payload {
	const u8 *bytes;		/* if NULL, they are in the guest: */
	struct ronic_cursor guest;
	u32 length;
	bool faulted;			/* the guest's memory was unreadable */
};

/* Each takes the next len bytes of the payload, and is false if it faulted. */
bool ronic_payload_place(struct ronic_nic *nic, struct ronic_payload *payload,
			 struct ronic_cursor *to, u32 len);
bool ronic_payload_copy(struct ronic_nic *nic, struct ronic_payload *payload,
			void *to, u32 len);
bool ronic_payload_sum(struct ronic_nic *nic, struct ronic_payload *payload,
		       u32 len, u32 *crc);

#endif /* RONIC_PAYLOAD_H */
