/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A spin lock that a program may waive by promising a single thread. It is not
 * libc's, because under TCG the calls would cost more than what it protects.
 */
#ifndef RONIC_LOCK_H
#define RONIC_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

#include <util/compiler.h>

struct ronic_lock {
	atomic_bool taken;
	bool needed;
};

static inline void ronic_lock_init(struct ronic_lock *lock, bool needed)
{
	atomic_init(&lock->taken, false);
	lock->needed = needed;
}

static inline void ronic_lock(struct ronic_lock *lock)
{
	while (lock->needed &&
	       unlikely(atomic_exchange_explicit(&lock->taken, true, memory_order_acquire)))
		while (atomic_load_explicit(&lock->taken, memory_order_relaxed))
			;
}

static inline void ronic_unlock(struct ronic_lock *lock)
{
	atomic_store_explicit(&lock->taken, false, memory_order_release);
}

#endif /* RONIC_LOCK_H */
