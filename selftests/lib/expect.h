/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Expectations about completions, events and refusals.
 */
#ifndef RONIC_SELFTESTS_EXPECT_H
#define RONIC_SELFTESTS_EXPECT_H

#include "kselftest_harness.h"
#include "rig.h"

/* Of the next completion. */
#define EXPECT_STATUS(expected, cq)					\
	EXPECT_STREQ(ibv_wc_status_str(expected),			\
		     ibv_wc_status_str(wait_wc(cq).status))

#define EXPECT_WC(expected, id, cq) do {				\
	struct ibv_wc __wc = wait_wc(cq);				\
									\
	EXPECT_STREQ(ibv_wc_status_str(expected),			\
		     ibv_wc_status_str(__wc.status));			\
	EXPECT_EQ(id, __wc.wr_id);					\
} while (0)

/* The next event of a context, and the QP or SRQ that it is about. */
#define EXPECT_EVENT(expected, object, nic) do {			\
	struct ibv_async_event __event = wait_async(nic);		\
									\
	EXPECT_STREQ(ibv_event_type_str(expected),			\
		     ibv_event_type_str(__event.event_type));		\
	EXPECT_EQ((void *)(object), (void *)__event.element.qp);	\
} while (0)

static inline const char *pending_event(const struct nic *nic)
{
	sync_async_events(nic);
	if (!readable(nic->ctx->async_fd))
		return "none";
	return ibv_event_type_str(wait_async(nic).event_type);
}

#define EXPECT_NO_EVENT(nic)	EXPECT_STREQ("none", pending_event(nic))

/* For a verb that returns NULL and sets errno. */
#define EXPECT_REFUSED(error, call)	EXPECT_EQ(error, (call) ? 0 : errno)

#endif /* RONIC_SELFTESTS_EXPECT_H */
