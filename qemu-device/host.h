/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * All that the device core needs from the program around it. Each NIC has one
 * struct ronic_host, which its owner embeds in something larger.
 *
 * The core has no locks. Calls into it, for all NICs that share a fabric, come
 * one at a time; only transmit() and rx_ready() may call back into it.
 */
#ifndef RONIC_HOST_H
#define RONIC_HOST_H

#include "base.h"

struct ronic_host {
	/*
	 * Map guest RAM at a DMA address. May shorten *len, but not to 0.
	 * Returns NULL if the device cannot reach RAM there. A mapping ends
	 * before the call into the core returns.
	 */
	void *(*map)(struct ronic_host *host, u64 addr, u64 *len, bool write);
	void (*unmap)(struct ronic_host *host, void *mem, u64 len, bool write);

	/* Deliver an MSI-X message now. */
	void (*interrupt)(struct ronic_host *host, unsigned int vector);

	/* Nanoseconds, on a clock that stops with the guest. */
	u64 (*now)(struct ronic_host *host);
	/* Call ronic_nic_timer() at this time, instead of at any set before. */
	void (*set_timer)(struct ronic_host *host, u64 deadline);
	/* Call ronic_nic_run() soon. */
	void (*kick)(struct ronic_host *host);

	/*
	 * Take an Ethernet frame. Returns false if it had to be queued, and
	 * then calls ronic_nic_tx_ready() once its queue is empty.
	 */
	bool (*transmit)(struct ronic_host *host, const u8 *frame, size_t len);
	/* Offer again the frames that ronic_nic_receive() refused. */
	void (*rx_ready)(struct ronic_host *host);

	/* One line about something that the guest did wrong. */
	void (*guest_error)(struct ronic_host *host, const char *message);
	/* One line that the user must see. */
	void (*warn)(struct ronic_host *host, const char *message);
};

#endif /* RONIC_HOST_H */
