/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * What the tests share, on plain libibverbs.
 *
 * A helper that cannot do its job says why and fails the test, so callers
 * check only what they are testing. Every test is a process of its own, and
 * what it leaves allocated goes with it.
 */
#ifndef RONIC_SELFTESTS_LIB_H
#define RONIC_SELFTESTS_LIB_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <infiniband/verbs.h>

#define __noreturn	__attribute__((__noreturn__))
#ifndef __printf
#define __printf(a, b)	__attribute__((__format__(printf, a, b)))
#endif
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#endif

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

/* util.c: failing, waiting, files and commands */

void __noreturn __printf(3, 4) fail_at(const char *file, int line,
				       const char *format, ...);
#define fail(...)	fail_at(__FILE__, __LINE__, __VA_ARGS__)

/* must(): the value of a call that returns NULL or false when it fails. */
#define must(call) ({			\
	__auto_type __value = (call);	\
					\
	if (!__value)			\
		fail("%s: %m", #call);	\
	__value;			\
})

/* must_0(): a call that returns 0, and otherwise an error number or -1. */
void check_0(const char *file, int line, const char *call, int ret);
#define must_0(call)	check_0(__FILE__, __LINE__, #call, call)

/* Far longer than anything takes, even on a host that is overloaded. */
#define PATIENCE_S	20

struct waiter {
	unsigned int spins;
	uint64_t start;
};

uint64_t now_ns(void);
/* Keeps the calling thread on that CPU. */
void use_cpu(int cpu);
/* Spins at first, then sleeps a little. False once patience has run out. */
bool keep_waiting(struct waiter *waiter);
/* The same without the spinning. */
bool keep_sleeping(struct waiter *waiter);

#define wait_until(condition) do {					\
	struct waiter __waiter = {};					\
									\
	while (!(condition))						\
		if (!keep_waiting(&__waiter))				\
			fail("timed out waiting for %s", #condition);	\
} while (0)

/* These return text without its last newline, which the caller may free. */
__printf(1, 2) char *format(const char *format, ...);
char *read_file(const char *path);
__printf(1, 2) char *run(const char *format, ...);	/* must exit with 0 */
/* Returns 0 or an error number. */
int write_file(const char *path, const char *text);

/* nic.c: devices, and what sysfs says of them */

#define PORT		1
#define GID_LINK_LOCAL	0
#define GID_IPV4	1

struct nic {
	const char *name;
	struct ibv_context *ctx;
	struct ibv_pd *pd;
	int gid_index;		/* for new connections; GID_IPV4 at first */
};

/* A new context and PD on ronic0, ronic1... */
struct nic *nic_open(int index);
struct nic *nic_open_name(const char *name);
void nic_close(struct nic *nic);
union ibv_gid nic_gid(const struct nic *nic);
char *nic_netdev(const struct nic *nic);
char *nic_pci_address(const struct nic *nic);
/* A file below /sys/class/infiniband/NAME, such as "device/vendor". */
char *nic_attr(const struct nic *nic, const char *path);
uint64_t counter(const struct nic *nic, const char *name);

/* settings.c: changing settings, and putting them back */

char *setting_get(const struct nic *nic, const char *name);
void __printf(3, 4) setting_set(const struct nic *nic, const char *name,
				const char *format, ...);
/* Undoes every setting_set(). Call it in the fixture's teardown. */
void settings_restore(void);
/* Like setting_set(), but for good. Returns 0 or an error number. */
int setting_write(const struct nic *nic, const char *name, const char *value);
/* Sets, for good, a fault that may kill a busy NIC before it has answered. */
void set_deadly_fault(const struct nic *nic, const char *fault);

/* events.c: asynchronous events and completion events */

/* These three acknowledge the event that they return. */
struct ibv_async_event wait_async(const struct nic *nic);
struct ibv_async_event wait_async_past_gids(const struct nic *nic);
struct ibv_cq *wait_cq_event(struct ibv_comp_channel *channel);
bool readable(int fd);
/*
 * Returns once every event that the device has raised so far, asynchronous or
 * on that completion vector, has been delivered. What is not readable() after
 * this was not raised.
 */
void sync_async_events(const struct nic *nic);
void sync_cq_events(const struct nic *nic, int vector);

/* buf.c: registered memory */

#define ACCESS_ALL	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | \
			 IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)
#define ACCESS_RELAXED	(ACCESS_ALL | IBV_ACCESS_RELAXED_ORDERING)

/* A region or a part of one. A zeroed one stands for no data at all. */
struct buf {
	uint8_t *data;
	size_t len;
	uint32_t lkey;
	uint32_t rkey;
	struct ibv_mr *mr;
};

/* Zeroed and page-aligned. */
struct buf buf_alloc(const struct nic *nic, size_t len, unsigned int access);
/* Another key to memory that exists. */
struct buf buf_register(const struct nic *nic, void *data, size_t len,
			unsigned int access);
void buf_free(struct buf buf);
struct buf slice(struct buf buf, size_t offset, size_t len);
struct ibv_sge buf_sge(struct buf buf);
/* A pattern without zeroes that depends on the seed and on the offset. */
void buf_fill(struct buf buf, unsigned int seed);
bool buf_matches(struct buf buf, unsigned int seed);
bool buf_is_zero(struct buf buf);

/* qp.c: queue pairs */

#define QKEY		0x11111111
#define GRH_SIZE	40
/* The service level of a received datagram. */
#define SL_IPV6		1
#define SL_IPV4		2

/* What is left zero takes the default that is beside it. */
struct end_attr {
	enum ibv_qp_type type;	/* RC */
	struct ibv_qp_cap cap;	/* 64 requests, 1 SGE, no inline data */
	struct ibv_cq *send_cq;	/* a new one, as deep as the queue */
	struct ibv_cq *recv_cq;	/* likewise */
	struct ibv_srq *srq;
	bool signal_all;
	enum ibv_mtu mtu;	/* 4096 */
	bool no_rnr_retry;	/* retry for ever */
	uint8_t ack_timeout;	/* about a second */
};

/* One end of a connection. */
struct end {
	const struct nic *nic;
	struct ibv_qp *qp;
	struct ibv_cq *send_cq;
	struct ibv_cq *recv_cq;
	struct ibv_qp_cap cap;	/* as granted */
	struct end_attr attr;	/* as asked for */
	struct ibv_ah *ah;	/* UD: to the peer */
	uint32_t peer_qpn;
};

struct pair {
	struct end *a;
	struct end *b;
};

/* All that is needed to connect to an end, from another guest too. */
struct address {
	union ibv_gid gid;
	uint32_t qpn;
};

struct ibv_cq *cq_create(const struct nic *nic, int depth);
/* The QP starts in RESET. The arguments after @nic initialise an end_attr. */
struct end *end_create_attr(const struct nic *nic, struct end_attr attr);
#define end_create(nic, ...) \
	end_create_attr(nic, (struct end_attr){ __VA_ARGS__ })
/* Destroys the QP, and the CQs that were created for it. */
void end_destroy(struct end *end);
struct address end_address(const struct end *end);
struct ibv_ah_attr path_to(const struct nic *nic, union ibv_gid gid);

/* The steps from RESET to RTS, and all three at once. */
void end_to_init(struct end *end);
void end_to_rtr(struct end *end, struct address peer);
void end_to_rts(struct end *end);
void end_connect(struct end *end, struct address peer);
/* For the transitions that take no attributes: to RESET, ERR and SQD. */
void end_set_state(struct end *end, enum ibv_qp_state state);
enum ibv_qp_state end_state(const struct end *end);

struct pair pair_connect(struct end *a, struct end *b);
/* Two like ends, connected. The NICs may be the same. */
struct pair pair_create_attr(const struct nic *a, const struct nic *b,
			     struct end_attr attr);
#define pair_create(a, b, ...) \
	pair_create_attr(a, b, (struct end_attr){ __VA_ARGS__ })
void pair_destroy(struct pair pair);

/* work.c: requests and completions */

struct work {
	enum ibv_wr_opcode opcode;
	uint64_t id;
	struct buf local;
	struct buf remote;
	unsigned int flags;	/* IBV_SEND_* */
	bool unsignaled;
	uint32_t imm;		/* in host order */
	uint64_t compare_add;
	uint64_t swap;
};

/* For tests that chain requests, add SGEs or expect an error. */
void work_to_wr(const struct end *end, struct work work, struct ibv_send_wr *wr,
		struct ibv_sge *sge);
/* These two return what the verb does. */
int try_post(struct end *end, struct work work);
int try_post_recv(struct end *end, uint64_t id, struct buf buf);

/* For example post(end, IBV_WR_RDMA_WRITE, .local = from, .remote = to). */
#define post(end, ...) \
	must_0(try_post(end, (struct work){ .opcode = __VA_ARGS__ }))
#define post_recv(end, id, buf)	must_0(try_post_recv(end, id, buf))
/* Two requests in one call. */
void post_chain(struct end *end, struct work first, struct work second);

/* The next completion, whatever its status. */
struct ibv_wc wait_wc(struct ibv_cq *cq);
/* The next completion, which must be a success. */
struct ibv_wc wait_ok(struct ibv_cq *cq);
/* Takes an entry if there is one, so it is for assertions. */
bool cq_is_empty(struct ibv_cq *cq);

#endif /* RONIC_SELFTESTS_LIB_H */
