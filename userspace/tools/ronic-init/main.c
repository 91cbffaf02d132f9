// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * ronic-init: sets a guest up, runs the launcher's command and reports back.
 * Under other names it is one of the guest's small helpers.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "init.h"

static void tell(enum msg_type type, const void *data, size_t len)
{
	if (!msg_send(launcher, type, data, len))
		die("cannot reach the launcher: %m");
}

static bool open_port(const char *unused)
{
	/* The only port, on whichever virtio device. */
	for (int i = 0; i < 4 && launcher < 0; i++)
		launcher = open(format("/dev/vport%dp1", i), O_RDWR | O_CLOEXEC);
	return launcher >= 0;
}

static void add_share(struct plan *plan, const char *path, bool read_only)
{
	plan->shares = resize(plan->shares, plan->nr_shares + 1,
			      sizeof(*plan->shares));
	plan->shares[plan->nr_shares++] = (struct share){
		.path = format("%s", path),
		.read_only = read_only,
	};
}

static void receive_plan(struct plan *plan)
{
	static struct msg msg;

	if (!eventually(open_port, NULL, 30))
		die("there is no serial port to the launcher");
	tell(MSG_HELLO, NULL, 0);

	while (msg_recv(launcher, &msg)) {
		switch (msg.hdr.type) {
		case MSG_ARG:
			strings_add(&plan->argv, msg.data);
			break;
		case MSG_ENV:
			strings_add(&plan->env, msg.data);
			break;
		case MSG_SHARE_RW:
		case MSG_SHARE_RO:
			add_share(plan, msg.data, msg.hdr.type == MSG_SHARE_RO);
			break;
		case MSG_CWD:
			plan->cwd = format("%s", msg.data);
			break;
		case MSG_CONFIG:
			memcpy(&plan->config, msg.data, sizeof(plan->config));
			return;
		}
	}
	die("the launcher hung up");
}

/* The hardware clock knows only whole seconds. */
static void set_clock(int64_t us)
{
	struct timeval now = { .tv_sec = us / 1000000, .tv_usec = us % 1000000 };

	if (settimeofday(&now, NULL))
		die("cannot set the clock: %m");
}

static bool all_reaped(const char *unused)
{
	pid_t pid;

	do {
		pid = waitpid(-1, NULL, WNOHANG);
	} while (pid > 0);
	return pid < 0;
}

/*
 * What is still running may hold unwritten files, and RDMA objects whose
 * release is part of the run: a warning from the driver there counts too.
 */
static void stop(void)
{
	int taint;

	kill(-1, SIGKILL);
	eventually(all_reaped, NULL, 2);
	sync();

	taint = atoi(read_file("/proc/sys/kernel/tainted"));
	tell(MSG_STOPPED, &taint, sizeof(taint));
}

/* An injected fault may have killed a NIC in the last run. Then it answers nothing. */
static void revive(const glob_t *seeds)
{
	bool any = false;

	for (size_t i = 0; i < seeds->gl_pathc; i++) {
		const char *name = seeds->gl_pathv[i] + strlen(DEBUG_NICS);

		if (*read_file(seeds->gl_pathv[i]))
			continue;
		write_file(format("/sys/class/infiniband/%.*s/device/reset",
				  (int)strcspn(name, "/"), name), "1");
		any = true;
	}
	if (any)
		run("ronic-net-up");
}

/*
 * This also restarts the counts behind injected faults, so those begin with the
 * command. A NIC that takes no control from the guest has no such file.
 */
static void set_seed(uint64_t seed)
{
	glob_t files;

	if (glob(DEBUG_NICS "*/settings/seed", 0, NULL, &files))
		return;
	revive(&files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		write_file(files.gl_pathv[i], "%" PRIu64, seed);
	globfree(&files);
}

static void run_command(const struct plan *plan)
{
	set_seed(plan->config.seed);
	if (plan->config.size > 1)
		start_rsh_server(plan);
	tell(MSG_READY, NULL, 0);

	if (!job_serve(launcher, plan, false))
		die("the launcher hung up");
	stop();
}

static uint64_t await_next_seed(void)
{
	static struct msg msg;
	uint64_t seed;

	do {
		if (!msg_recv(launcher, &msg))
			die("the launcher hung up");
	} while (msg.hdr.type != MSG_AGAIN);

	memcpy(&seed, msg.data, sizeof(seed));
	return seed;
}

static void __noreturn init_main(void)
{
	struct plan plan = {};

	setenv("PATH", GUEST_PATH, 1);
	mount_early();
	load_boot_modules();
	receive_plan(&plan);
	set_clock(plan.config.time_us);
	enter_root();
	mount_products(plan.config.flags & GUEST_OTHER_KERNEL);
	set_up_system(&plan);
	start_cpus();
	set_up_network(&plan);
	mount_shares(&plan);

	for (;;) {
		run_command(&plan);
		plan.config.seed = await_next_seed();
	}
}

int main(int argc, char **argv)
{
	const char *name = program_invocation_short_name;

	if (!strcmp(name, "init") && getpid() == 1)
		init_main();
	if (!strcmp(name, "ronic-core"))
		return core_main(argc, argv);
	if (!strcmp(name, "ronic-net-up"))
		return net_up_main(argc, argv);
	if (!strcmp(name, "ronic-rsh") || !strcmp(name, "ssh"))
		return rsh_main(argc, argv);
	die("only a guest of ronic-vm runs this program");
}
