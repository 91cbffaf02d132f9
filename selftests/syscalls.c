// SPDX-License-Identifier: GPL-2.0-only
/*
 * Posting, polling and arming make no system call.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/lib.h"

/* The harness passes a test's signal on by dying of it too. */
static void __attribute__((__constructor__)) dump_no_core(void)
{
	must_0(prctl(PR_SET_DUMPABLE, 0));
}

/* Any call but those of wait_until() and _exit() now raises SIGSYS. */
static void forbid_system_calls(void)
{
	static struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 3, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_nanosleep, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	must_0(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	must_0(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

FIXTURE(syscalls) {
	struct end *a, *b;
	struct buf from, to;
};

FIXTURE_SETUP(syscalls)
{
	struct nic *nic = nic_open(0);
	struct pair pair = pair_create(nic, nic, .cap.max_inline_data = 64);

	self->a = pair.a;
	self->b = pair.b;
	self->from = buf_alloc(nic, 64, ACCESS_ALL);
	self->to = buf_alloc(nic, 64, ACCESS_ALL);
	forbid_system_calls();
}

FIXTURE_TEARDOWN(syscalls)
{
}

TEST_F(syscalls, none_on_the_data_path)
{
	for (int i = 0; i < 1000; i++) {
		buf_fill(self->from, i);
		must_0(ibv_req_notify_cq(self->b->recv_cq, i % 2));
		post_recv(self->b, i, self->to);
		post(self->a, IBV_WR_SEND, .local = self->from,
		     .flags = i % 2 ? IBV_SEND_INLINE : 0, .unsignaled = true);
		ASSERT_EQ(i, wait_ok(self->b->recv_cq).wr_id);
		ASSERT_TRUE(buf_matches(self->to, i));

		post(self->a, i % 2 ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ,
		     .local = self->from, .remote = self->to);
		wait_ok(self->a->send_cq);
	}
}

/* The filter does catch a verb that enters the kernel. */
TEST_F_SIGNAL(syscalls, control_path_is_caught, SIGSYS)
{
	end_state(self->a);
}

TEST_HARNESS_MAIN
