// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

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

void ronic_scatter(struct ronic_nic *nic, struct ronic_cursor *to,
		   const void *data, u32 len)
{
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
	payload->faulted |= !data;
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
		 struct ronic_cursor *guest, u8 *device)
{
	ronic_engine_charge(&nic->engine, len);
	for (u32 done = 0, run; done < len; done += run) {
		const void *data;

		run = len - done;
		data = borrow(nic, payload, &run);
		if (!data)
			return false;
		if (guest)
			ronic_scatter(nic, guest, data, run);
		else
			memcpy(device + done, data, run);
		give_back(nic, payload, data, run);
	}
	return true;
}

bool ronic_payload_place(struct ronic_nic *nic, struct ronic_payload *payload,
			 struct ronic_cursor *to, u32 len)
{
	return take(nic, payload, len, to, NULL);
}

bool ronic_payload_copy(struct ronic_nic *nic, struct ronic_payload *payload,
			void *to, u32 len)
{
	return take(nic, payload, len, NULL, to);
}
