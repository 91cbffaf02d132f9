// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <inttypes.h>
#include <libdeflate.h>

#include "nic/device.h"
#include "nic/payload.h"

/* The DMA address at the cursor. Shortens *len to what is contiguous there. */
static u64 locate(struct ronic_cursor *cursor, u32 *len)
{
	const struct ronic_span *span = cursor->span;

	*len = MIN(*len, span->length - cursor->offset);
	return ronic_buffer_run(span->buffer, span->offset + cursor->offset, len);
}

static void advance(struct ronic_cursor *cursor, u32 len)
{
	cursor->cargo.offset += len;
	cursor->offset += len;
	if (cursor->offset == cursor->span->length) {
		cursor->span++;
		cursor->offset = 0;
	}
}

static void scatter(struct ronic_nic *nic, void *cursor, const void *data, u32 len)
{
	struct ronic_cursor *to = cursor;

	while (len) {
		u32 run = len;
		u64 addr = locate(to, &run);

		to->cargo.relaxed = to->span->relaxed;
		ronic_port_write(nic->dma, addr, data, run, &to->cargo);
		advance(to, run);
		data += run;
		len -= run;
	}
}

/* Lends the next *len bytes or fewer. */
static const void *borrow(struct ronic_nic *nic, struct ronic_payload *payload,
			  u32 *len)
{
	const void *data;
	u64 addr;

	if (payload->bytes)
		return payload->bytes;
	addr = locate(&payload->guest, len);
	data = ronic_port_read_begin(nic->dma, addr, len, &payload->guest.cargo);
	if (!data) {
		payload->faulted = true;
		ronic_blame(nic, RONIC_CAUSE_OUT_OF_BOUNDS,
			    "no memory is mapped for DMA at %#" PRIx64, addr);
	}
	return data;
}

static void give_back(struct ronic_nic *nic, struct ronic_payload *payload,
		      const void *data, u32 len)
{
	if (payload->bytes) {
		payload->bytes += len;
	} else {
		ronic_port_read_end(nic->dma, data, len);
		advance(&payload->guest, len);
	}
}

static bool take(struct ronic_nic *nic, struct ronic_payload *payload, u32 len,
		 void (*use)(struct ronic_nic *, void *, const void *, u32),
		 void *state)
{
	ronic_engine_charge(&nic->engine, len);
	for (u32 run; len; len -= run) {
		const void *data;

		run = len;
		data = borrow(nic, payload, &run);
		if (!data)
			return false;
		use(nic, state, data, run);
		give_back(nic, payload, data, run);
	}
	return true;
}

bool ronic_payload_place(struct ronic_nic *nic, struct ronic_payload *payload,
			 struct ronic_cursor *to, u32 len)
{
	if (nic->check)
		ronic_check_placing(nic, to, len);
	return take(nic, payload, len, scatter, to);
}

static void append(struct ronic_nic *nic, void *end, const void *data, u32 len)
{
	*(void **)end = mempcpy(*(void **)end, data, len);
}

bool ronic_payload_copy(struct ronic_nic *nic, struct ronic_payload *payload,
			void *to, u32 len)
{
	return take(nic, payload, len, append, &to);
}

static void add_up(struct ronic_nic *nic, void *crc, const void *data, u32 len)
{
	*(u32 *)crc = libdeflate_crc32(*(u32 *)crc, data, len);
}

bool ronic_payload_sum(struct ronic_nic *nic, struct ronic_payload *payload,
		       u32 len, u32 *crc)
{
	*crc = 0;
	return take(nic, payload, len, add_up, crc);
}
