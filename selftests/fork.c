// SPDX-License-Identifier: GPL-2.0-only
/*
 * After fork() the parent keeps the pages that the device knows, rings included.
 */
#include "lib/expect.h"

TEST(needs_no_preparation)
{
	EXPECT_EQ(IBV_FORK_UNNEEDED, ibv_is_fork_initialized());
}

/* The parent writes to every page first, as copy-on-write would move it then. */
static bool carries_data(struct rig r, unsigned int seed)
{
	memset(r.remote.data, 0, r.remote.len);
	buf_fill(r.local, seed);
	post_recv(r.b, 0, r.remote);
	post(r.a, IBV_WR_SEND, .local = r.local);
	wait_ok(r.a->send_cq);
	wait_ok(r.b->recv_cq);
	return buf_matches(r.remote, seed);
}

TEST(parent_carries_on_and_child_has_a_copy)
{
	struct rig r = rig_create(0);
	int go[2], status;
	pid_t child;
	char byte;

	ASSERT_TRUE(carries_data(r, 2));
	ASSERT_EQ(0, pipe(go));
	child = fork();
	ASSERT_GE(child, 0);
	if (!child) {
		close(go[1]);
		must(!read(go[0], &byte, 1));
		must(buf_matches(r.remote, 2));
		must(carries_data(rig_create(0), 3));
		_exit(0);
	}

	EXPECT_TRUE(carries_data(r, 4));
	close(go[1]);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
	EXPECT_TRUE(carries_data(r, 5));
}

TEST_HARNESS_MAIN
