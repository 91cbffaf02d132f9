// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * How a write's bytes reach guest RAM while the guest's CPUs are watching.
 */
#include "fabric/internal.h"

/* One aligned store, which becomes visible after all before it. */
#define DEFINE_STORE(type)						\
static inline size_t store_##type(u8 *to, const u8 *from)		\
{									\
	type value;							\
									\
	memcpy(&value, from, sizeof(value));				\
	__atomic_store_n((type *)to, value, __ATOMIC_RELEASE);		\
	return sizeof(value);						\
}

DEFINE_STORE(u8)
DEFINE_STORE(u16)
DEFINE_STORE(u32)
DEFINE_STORE(u64)

#ifdef __x86_64__
#include <emmintrin.h>

#define WIDEST	sizeof(__m128i)

/*
 * x86 keeps vector stores in order too. The fence is no instruction, but stops
 * the compiler from moving them or making their loop into memcpy().
 */
static inline void store_widest(u8 *to, const u8 *from)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	_mm_store_si128((__m128i *)to, _mm_loadu_si128((const __m128i *)from));
}
#else
#define WIDEST		sizeof(u64)
#define store_widest	store_u64
#endif

/* Each step is the greatest that is aligned and fits, so no word is torn. */
static void copy_ascending(u8 *to, const u8 *from, size_t len)
{
	for (size_t done; len; to += done, from += done, len -= done) {
		uintptr_t addr = (uintptr_t)to;

		if (!(addr % WIDEST) && len >= WIDEST) {
			size_t whole = len - len % WIDEST;

#pragma GCC unroll 4
			for (done = 0; done < whole; done += WIDEST)
				store_widest(to + done, from + done);
		} else if (!(addr % 8) && len >= 8) {
			done = store_u64(to, from);
		} else if (!(addr % 4) && len >= 4) {
			done = store_u32(to, from);
		} else if (!(addr % 2) && len >= 2) {
			done = store_u16(to, from);
		} else {
			done = store_u8(to, from);
		}
	}
}

static void copy(u8 *to, const u8 *from, size_t len, bool any_order)
{
	/*
	 * memmove() stores the bytes of a short copy twice, which could bring
	 * back a flag that a CPU has just seen and cleared.
	 */
	if (any_order && len > 64) {
		__atomic_thread_fence(__ATOMIC_RELEASE);
		memmove(to, from, len);
	} else if (G_UNLIKELY((uintptr_t)to - (uintptr_t)from < len)) {
		/* A rising copy would overwrite bytes before it read them. */
		u8 *bounce = memcpy(g_malloc(len), from, len);

		copy_ascending(to, bounce, len);
		g_free(bounce);
	} else {
		copy_ascending(to, from, len);
	}
}

void ronic_memory_store(struct ronic_port *port, u64 addr, const u8 *data,
			u32 len, bool any_order)
{
	struct ronic_host *host = port->host;

	while (len) {
		u64 done = len;
		u8 *mem = host->map(host, addr, &done, true);

		if (G_LIKELY(mem)) {
			copy(mem, data, done, any_order);
			host->unmap(host, mem, done, true);
		} else {
			port->stats.faults++;
			done = ronic_span(addr, len, RONIC_TLP_BOUNDARY);
		}
		addr += done;
		data += done;
		len -= done;
	}
}
