// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fails each step of a working sequence in turn, and finds nothing left behind.
 * The variant "command" fails the device's commands. The variant "allocation"
 * fails the kernel's allocations, and needs a kernel with fault injection.
 */
#include <fcntl.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include "lib/expect.h"
#include "lib/objects.h"
#include "lib/pci.h"

#define DRIVER		"/sys/bus/pci/drivers/ronic"
#define DEBUGFS		"/sys/kernel/debug"
/* From the test for a fault up through the allocator and a helper or two. */
#define STACK_DEPTH	7

static const struct nic ronic0 = { "ronic0" };

FIXTURE(fail_each) {
	char *before;
};

FIXTURE_VARIANT(fail_each) {
	void (*prepare)(void);
	void (*arm)(int nth);
	bool (*disarm)(void);	/* returns whether the fault has struck */
	/* Binds the driver anew with the nth step failing, and returns the error. */
	int (*probe)(const char *address);
	bool always_reported;	/* as ENOMEM */
	/* Leaves out the steps of the PCI, net and RDMA cores. */
	void (*narrow)(bool on);
};

/* The round in progress, and how often a fault has struck so far. */
static int nth, strikes;

static bool exists(const char *directory, const char *name)
{
	return !access(format("%s/%s", directory, name), F_OK);
}

static bool mentions_driver(const char *path)
{
	return strstr(read_file(path), "ronic");
}

static void nothing_is_left(const char *address)
{
	char *device = format("/sys/bus/pci/devices/%s", address);

	must(!exists(device, "net") && !exists(device, "infiniband"));
	must(!exists(device, "msi_irqs") && !exists(device, "pools"));
	must(!exists(DEBUGFS "/ronic", ronic0.name));
	must(!mentions_driver("/proc/interrupts"));
	must(!mentions_driver("/proc/iomem"));
	must(!mentions_driver("/proc/vmallocinfo"));
}

static const char *fault = "command";
static uint64_t faults;

static void arm_command(int nth)
{
	setting_set(&ronic0, "fault", "%s@%d", fault, nth);
}

static bool disarm_command(void)
{
	uint64_t before = faults;

	setting_set(&ronic0, "fault", "none");
	faults = counter(&ronic0, "faults_injected");
	return faults != before;
}

static void prepare_commands(void)
{
	nic_close(nic_open(0));
	disarm_command();
}

/* The setting needs a driver, and counts from the reset that ends its use. */
static int probe_with_command(const char *address)
{
	int error;

	fault = "probe";
	nic_close(nic_open(0));
	arm_command(nth);
	must_0(write_file(DRIVER "/unbind", address));
	error = write_file(DRIVER "/bind", address);
	if (error) {
		nothing_is_left(address);
		must_0(write_file(DRIVER "/bind", address));
	}
	strikes += disarm_command();
	return error;
}

static void narrow_commands(bool on)
{
}

FIXTURE_VARIANT_ADD(fail_each, command) {
	prepare_commands, arm_command, disarm_command, probe_with_command, true,
	narrow_commands
};

static int fail_nth;

static void set_allocators(const char *file, const char *value)
{
	must_0(write_file(format(DEBUGFS "/failslab/%s", file), value));
	must_0(write_file(format(DEBUGFS "/fail_page_alloc/%s", file), value));
}

static void prepare_allocations(void)
{
	set_allocators("verbose", "0");
	set_allocators("ignore-gfp-wait", "N");
	must_0(write_file(DEBUGFS "/fail_page_alloc/ignore-gfp-highmem", "N"));
	must_0(write_file(DEBUGFS "/fail_page_alloc/min-order", "0"));
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR | O_CLOEXEC);
	must(fail_nth >= 0);
}

static void arm_allocation(int nth)
{
	char text[16];

	must(pwrite(fail_nth, text, sprintf(text, "%d", nth), 0) > 0);
}

/* The file counts down to the fault. */
static bool disarm_allocation(void)
{
	char left;

	must(pread(fail_nth, &left, 1, 0) == 1);
	arm_allocation(0);
	return left == '0';
}

static int probe_with_allocation(const char *address)
{
	int error;

	if (exists(DRIVER, address))
		must_0(write_file(DRIVER "/unbind", address));
	arm_allocation(nth);
	error = write_file(DRIVER "/bind", address);
	strikes += disarm_allocation();
	if (error)
		nothing_is_left(address);
	return error;
}

static void narrow_allocations(bool on)
{
	char *text = on ? run("grep '\\[ronic]' /proc/kallsyms | grep -i ' t ' | sort") : NULL;

	set_allocators("require-start", on ? format("0x%.16s", text) : "0");
	set_allocators("require-end", on ? format("0x%.16s", strrchr(text, '\n') + 1) :
					   "0xffffffffffffffff");
	set_allocators("stacktrace-depth", format("%d", STACK_DEPTH));
}

FIXTURE_VARIANT_ADD(fail_each, allocation) {
	prepare_allocations, arm_allocation, disarm_allocation, probe_with_allocation,
	false, narrow_allocations
};

static const FIXTURE_VARIANT(fail_each) * injector;

FIXTURE_SETUP(fail_each)
{
	injector = variant;
	variant->prepare();
	self->before = holdings(ronic0.name);
}

FIXTURE_TEARDOWN(fail_each)
{
	variant->narrow(false);
	settings_restore();
}

/* For a multicast verb the core queries the QP, and can do without the answer. */
static bool multicast;

/* After an attempt with the fault armed. */
static void judge(const char *what, int error)
{
	bool struck = injector->disarm();
	bool right = !error;

	if (struck)
		right = !injector->always_reported || error == ENOMEM ||
			(multicast && !error);
	if (!right)
		fail("%s, with step %d %s: %s", what, nth,
		     struck ? "failing" : "not reached", strerror(error));
	strikes += struck;
}

static bool repeats(const char *what, bool succeeded, bool *again)
{
	if (!*again)
		judge(what, succeeded ? 0 : errno);
	else if (!succeeded)
		fail("%s, after step %d had failed: %m", what, nth);
	*again = !succeeded;
	return *again;
}

/* A verb, with its nth step failing. If that fails the verb, it must work next time. */
#define step(verb) ({						\
	bool __again = false;					\
	uintptr_t __result;					\
								\
	injector->arm(nth);					\
	do {							\
		__result = (uintptr_t)(verb);			\
	} while (repeats(#verb, __result, &__again));		\
	(void *)__result;					\
})
#define step_0(verb)	step(!(errno = (verb)))

static void connect_to_itself(struct end *end)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = PORT,
		.qp_access_flags = ACCESS_ALL,
		.ah_attr = path_to(end->nic, nic_gid(end->nic)),
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = end->qp->qp_num,
		.timeout = 18,
	};

	step_0(ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX |
			     IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	step_0(ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_AV |
			     IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			     IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	step_0(ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN |
			     IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			     IBV_QP_MAX_QP_RD_ATOMIC));
	step_0(ibv_query_qp(end->qp, &attr, IBV_QP_STATE, &(struct ibv_qp_init_attr){}));
}

static void carry_data(struct end *end, struct buf buf)
{
	struct buf from = slice(buf, 0, 100), to = slice(buf, 100, 100);

	buf_fill(from, 1);
	memset(to.data, 0, to.len);
	post_recv(end, 0, to);
	post(end, IBV_WR_SEND, .local = from, .unsignaled = true);
	wait_ok(end->recv_cq);
	must(buf_matches(to, 1));
}

/* Traffic follows each change, whether it has failed or not. */
#define change(end, buf, verb)	step((errno = (verb), carry_after(end, buf)))

static bool carry_after(struct end *end, struct buf *buf)
{
	int error = errno;

	buf->lkey = buf->mr->lkey;
	carry_data(end, *buf);
	errno = error;
	return !error;
}

static int rereg(struct buf buf, int flags, int access)
{
	return ibv_rereg_mr(buf.mr, flags, NULL, buf.data, buf.len, access) ? errno : 0;
}

static void connection(struct nic *nic, struct ibv_cq *cq, struct buf *buf)
{
	struct ibv_srq_init_attr shared = { .attr = { 4, 1 } };
	struct ibv_srq_attr larger = { .max_wr = 300, .srq_limit = 200 };
	struct ibv_modify_cq_attr moderation = { IBV_CQ_ATTR_MODERATE, { 2, 10 } };
	struct ibv_srq *srq = step(ibv_create_srq(nic->pd, &shared));
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .srq = srq, .cap = { 64, 0, 1 },
		.qp_type = IBV_QPT_RC,
	};
	struct end end = { nic, step(ibv_create_qp(nic->pd, &init)), cq, cq };

	connect_to_itself(&end);
	change(&end, buf, ibv_resize_cq(cq, 300));
	change(&end, buf, ibv_modify_cq(cq, &moderation));
	change(&end, buf, ibv_modify_srq(srq, &larger, IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT));
	change(&end, buf, rereg(*buf, IBV_REREG_MR_CHANGE_ACCESS, ACCESS_RELAXED));
	change(&end, buf, rereg(*buf, IBV_REREG_MR_CHANGE_TRANSLATION, 0));
	step_0(ibv_query_srq(srq, &larger));

	step_0(ibv_destroy_qp(end.qp));
	step_0(ibv_destroy_srq(srq));
}

static void datagrams(struct nic *nic, struct ibv_cq *cq)
{
	struct ibv_ah_attr path = path_to(nic, nic_gid(nic));
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .cap = { 4, 4 }, .qp_type = IBV_QPT_UD,
	};
	struct ibv_qp *qp = step(ibv_create_qp(nic->pd, &init));
	struct ibv_ah *ah = step(ibv_create_ah(nic->pd, &path));
	union ibv_gid group = multicast_gid(1);

	multicast = true;
	step_0(ibv_attach_mcast(qp, &group, 0));
	step_0(ibv_detach_mcast(qp, &group, 0));
	multicast = false;
	step_0(ibv_destroy_ah(ah));
	step_0(ibv_destroy_qp(qp));
}

static void all_verbs(struct ibv_device *device)
{
	/* Its page list may take two chunks. */
	static uint8_t memory[600 * 4096];
	struct nic nic = { .ctx = step(ibv_open_device(device)), .gid_index = GID_IPV4 };
	struct buf buf = { memory, sizeof(memory) };
	struct ibv_comp_channel *channel;
	struct ibv_device_attr_ex attr;
	struct ibv_mw *mw;
	struct ibv_cq *cq;

	memset(memory, 0, sizeof(memory));
	step_0(ibv_query_device_ex(nic.ctx, NULL, &attr));
	nic.pd = step(ibv_alloc_pd(nic.ctx));
	buf.mr = step(ibv_reg_mr(nic.pd, buf.data, buf.len, ACCESS_ALL));
	mw = step(ibv_alloc_mw(nic.pd, IBV_MW_TYPE_2));
	channel = step(ibv_create_comp_channel(nic.ctx));
	cq = step(ibv_create_cq(nic.ctx, 4, NULL, channel, 0));

	connection(&nic, cq, &buf);
	datagrams(&nic, cq);

	step_0(ibv_destroy_cq(cq));
	step_0(ibv_destroy_comp_channel(channel));
	step_0(ibv_dealloc_mw(mw));
	step_0(ibv_dereg_mr(buf.mr));
	step_0(ibv_dealloc_pd(nic.pd));
	must_0(ibv_close_device(nic.ctx));
}

/* Round n fails the nth step of whatever it does. The last finds none to fail. */
#define for_each_round()						\
	for (int __seen = (nth = 0, strikes = 0, -1);			\
	     strikes != __seen && (__seen = strikes, ++nth);)

#define EXPECT_CLEAN(fewest) do {					\
	TH_LOG("%d faults in %d rounds", strikes, nth);			\
	EXPECT_LE(fewest, strikes);					\
	EXPECT_STREQ(self->before, holdings(ronic0.name));		\
} while (0)

TEST_F_TIMEOUT(fail_each, verbs, 600)
{
	struct ibv_device *device = *must(ibv_get_device_list(NULL));

	for_each_round()
		all_verbs(device);
	EXPECT_CLEAN(25);
}

TEST_F_TIMEOUT(fail_each, kernel_consumer, 600)
{
	int error, refusals = 0;

	kmod_write("objects", ronic0.name);
	multicast = true;
	variant->narrow(true);
	for_each_round() {
		variant->arm(nth);
		error = kmod_try("objects", ronic0.name);
		judge("the consumer", error);
		refusals += !!error;
	}
	TH_LOG("%d refusals", refusals);
	EXPECT_LE(15, refusals);
	EXPECT_CLEAN(15);
}

static int set_link(const char *name, bool up)
{
	struct ifreq request = { .ifr_flags = IFF_MULTICAST | (up ? IFF_UP : 0) };
	static int fd;

	fd = fd ?: socket(AF_INET, SOCK_DGRAM, 0);
	strcpy(request.ifr_name, name);
	return ioctl(fd, SIOCSIFFLAGS, &request) ? errno : 0;
}

/* A command that adds a GID fails behind our back, so no error need come of it. */
TEST_F_TIMEOUT(fail_each, link_up, 600)
{
	char *netdev = nic_netdev(&ronic0);
	int refusals = 0;

	variant->narrow(true);
	for_each_round() {
		int error;

		must_0(set_link(netdev, false));
		variant->arm(nth);
		error = set_link(netdev, true);
		refusals += !!error;
		if (variant->disarm())
			strikes++;
		else
			ASSERT_EQ(0, error);
	}
	TH_LOG("%d refusals", refusals);
	EXPECT_LE(8, refusals);
	must_0(set_link(netdev, false));
	run("ronic-net-up");
	EXPECT_CLEAN(8);
}

TEST_F_TIMEOUT(fail_each, probe, 900)
{
	char *address = nic_pci_address(&ronic0);
	int error = 0, refusals = 0;

	variant->narrow(true);
	for_each_round() {
		error = variant->probe(address);
		refusals += !!error;
	}
	ASSERT_EQ(0, error);
	EXPECT_LE(8, refusals);
	run("ronic-net-up");
	EXPECT_CLEAN(15);
	rig_settle(rig_create(0));
}

TEST_HARNESS_MAIN
