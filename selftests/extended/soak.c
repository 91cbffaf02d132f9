// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * soak SECONDS SEED: processes exchange checked messages while faults, kills and
 * resets strike at random. It runs until each of those has had a turn, at least.
 *
 * A process may end with an error only if a fault that causes errors has struck
 * during its session. Wrong data, a lost message or a hang is never excused.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/pci.h"
#include "lib/stream.h"

#define WORKERS		4
#define REPORT_S	60
#define MAX_SPELL_MS	1000
/* Beyond a worker's own patience, so that it can say what it waits for. */
#define HANG_S		(3 * PATIENCE_S)

struct worker {
	pid_t pid;		/* 0 once it has ended */
	int log;
	atomic_uint sessions;
	atomic_uint stormy;	/* world->stormy when its session began */
};

static struct {
	struct stream_world stream;
	atomic_uint stormy;	/* a spell: verbs and requests may fail */
	struct worker workers[WORKERS];
} *world;

enum harm { HARMLESS, LOSSY, STORMY, DEADLY };

static void kill_one(const char *nic);
static void stop_mastering(const char *nic);
static void reset_function(const char *nic);

static struct trial {
	const char *name;	/* the value of the fault setting, without @strike */
	enum harm harm;
	void (*strike)(const char *nic);
	unsigned int turns;
} trials[] = {
	{ "none", HARMLESS },
	{ "SIGKILL", HARMLESS, kill_one },
	{ "rnr=5%", HARMLESS },
	{ "loss=0.5%+corrupt=0.2%", LOSSY },
	{ "duplicate=3%", LOSSY },
	{ "reorder=0.5%+delay=100us", LOSSY },
	{ "error=0.2%+qp-fatal=0.1%+cq-fatal=0.1%", STORMY },
	{ "command=1%", STORMY },
	{ "bounce=0.1%+bounce-time=10ms", STORMY },
	{ "device-fatal=0.2%", DEADLY },
	{ "bus mastering off", DEADLY, stop_mastering },
	{ "reset", DEADLY, reset_function },
};

static const char * const count_names[NUM_COUNTS] = {
	"sessions", "messages", "bytes",
	"SEND", "WRITE", "WRITE with immediate", "READ", "atomic",
	"RC", "UC", "UD", "SRQ", "relaxed", "strict", "loopback", "wire",
	"polled", "event-driven",
};

static const struct trial *current = trials;
static unsigned int first_seed, spawns;
static unsigned long long faults, kills, errors;

static void spawn(struct worker *worker)
{
	unsigned int seed = first_seed + spawns++;
	pid_t pid;

	worker->log = memfd_create("log", MFD_CLOEXEC);
	worker->stormy = world->stormy;
	pid = fork();
	must(pid >= 0);
	if (pid) {
		worker->pid = pid;
		return;
	}

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(worker->log, STDERR_FILENO);
	srandom(seed);
	stream_init(&world->stream);
	for (;;) {
		stream_session();
		worker->stormy = world->stormy;
		worker->sessions++;
	}
}

static void judge(struct worker *worker, int status, bool killed)
{
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FAILURE &&
	    spell_since(&world->stormy, worker->stormy))
		errors++;
	else if (!killed || status != SIGKILL)
		fail("during '%s', a worker ended with status %#x: %s", current->name,
		     status, read_file(format("/proc/self/fd/%d", worker->log)));
	close(worker->log);
	worker->pid = 0;
}

static void end_worker(struct worker *worker)
{
	int status;

	must_0(kill(worker->pid, SIGKILL));
	wait_until(waitpid(worker->pid, &status, WNOHANG) == worker->pid);
	judge(worker, status, true);
}

/* Lets a little time pass. Returns how many workers there are. */
static int tend(bool replace)
{
	int status, alive = 0;

	usleep(5000);
	for (struct worker *w = world->workers; w < world->workers + WORKERS; w++) {
		if (w->pid && waitpid(w->pid, &status, WNOHANG) == w->pid)
			judge(w, status, false);
		if (!w->pid && replace)
			spawn(w);
		alive += !!w->pid;
	}
	return alive;
}

static void must_not_hang(uint64_t since, const char *what)
{
	if (now_ns() - since > HANG_S * NSEC_PER_SEC)
		fail("around '%s', a worker %s", current->name, what);
}

/* Until every worker has finished a session. */
static void await_progress(void)
{
	uint64_t start = now_ns();
	unsigned int before[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		before[i] = world->workers[i].sessions;
	for (int i = 0; i < WORKERS; i++) {
		while (world->workers[i].sessions == before[i]) {
			tend(true);
			must_not_hang(start, "makes no progress");
		}
	}
}

static void kill_one(const char *nic)
{
	struct worker *worker = &world->workers[random() % WORKERS];

	if (worker->pid) {
		end_worker(worker);
		kills++;
	}
}

static void stop_mastering(const char *nic)
{
	pci_command_change(format("/sys/class/infiniband/%s/device", nic),
			   PCI_COMMAND_MASTER, false);
}

static void reset_function(const char *nic)
{
	must_0(write_file(format("/sys/class/infiniband/%s/device/reset", nic), "1"));
}

/* A lost ARP frame would fail a connection, so the NICs know each other. */
static void introduce_nics(void)
{
	for (int i = 0; i < STREAM_NICS; i++) {
		struct nic *nic = nic_open(i), *peer = nic_open(!i);
		const union ibv_gid gid = nic_gid(peer);

		run("ip neighbour replace %u.%u.%u.%u dev %s nud permanent lladdr %s",
		    gid.raw[12], gid.raw[13], gid.raw[14], gid.raw[15], nic_netdev(nic),
		    nic_attr(peer, format("device/net/%s/address", nic_netdev(peer))));
		nic_close(nic);
		nic_close(peer);
	}
}

/*
 * Every worker has to notice, sooner or later. None is replaced before that: the
 * reset NIC reuses the numbers that the other's QPs may still be sending to.
 */
static void recover(const char *nic)
{
	uint64_t start = now_ns();

	while (tend(false))
		must_not_hang(start, "has not noticed");
	if (current->strike != reset_function)
		reset_function(nic);
	run("ronic-net-up");
}

static void run_trial(struct trial *trial, unsigned int ms)
{
	const struct nic nic = { .name = format("ronic%ld", random() % STREAM_NICS) };
	uint64_t before = counter(&nic, "faults_injected"), start;

	current = trial;
	trial->turns++;
	world->stream.lossy += trial->harm >= LOSSY;
	world->stormy += trial->harm >= STORMY;

	must_0(setting_write(&nic, "seed", format("%ld", random())));
	if (trial->strike)
		trial->strike(nic.name);
	else if (trial->harm == DEADLY)
		set_deadly_fault(&nic, trial->name);
	else
		must_0(setting_write(&nic, "fault", trial->name));

	if (trial->harm == DEADLY)
		recover(nic.name);
	else
		for (start = now_ns(); now_ns() - start < ms * NSEC_PER_MSEC;)
			tend(true);

	must_0(setting_write(&nic, "fault", "none"));
	faults += counter(&nic, "faults_injected") - before;
	/* For a bounce to end, and delayed frames to arrive. */
	if (trial->harm >= LOSSY)
		usleep(20000);
	world->stormy += trial->harm >= STORMY;
	world->stream.lossy += trial->harm >= LOSSY;
	await_progress();
}

/* Short turns, until the trial's fault has struck if it has one. */
static void first_turns(struct trial *trial)
{
	bool injects = !trial->strike && strcmp(trial->name, "none");
	unsigned long long before = faults;
	unsigned int next_seed = random();
	uint64_t start = now_ns();

	do {
		must_not_hang(start, "meets no fault");
		run_trial(trial, MAX_SPELL_MS / 10);
	} while (injects && faults == before);
	/* How many turns it took must not change the later choices. */
	srandom(next_seed);
}

static void report_progress(uint64_t seconds)
{
	printf("%4lu s: %llu messages and %llu MiB checked, %llu faults injected\n",
	       seconds, world->stream.counts[COUNT_MESSAGES],
	       world->stream.counts[COUNT_BYTES] >> 20, faults);
}

static void report_totals(void)
{
	for (int i = 0; i < NUM_COUNTS; i++)
		printf("%12llu %s\n", world->stream.counts[i], count_names[i]);
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		printf("%12u turns of %s\n", trials[i].turns, trials[i].name);
	printf("%12llu faults injected\n", faults);
	printf("%12llu processes killed\n", kills);
	printf("%12llu processes ended by an error that was due\n", errors);
}

static bool all_tried(void)
{
	for (int i = 0; i < NUM_COUNTS; i++)
		if (!world->stream.counts[i])
			return false;
	return true;
}

int main(int argc, char **argv)
{
	uint64_t start = now_ns(), seconds = 0, reported = 0, limit;

	if (argc != 3)
		fail("usage: soak SECONDS SEED");
	limit = strtoull(argv[1], NULL, 0);
	srandom(strtoull(argv[2], NULL, 0));
	/* How often workers are replaced must not change the choice of trials. */
	first_seed = random();
	setlinebuf(stdout);

	world = mmap(NULL, sizeof(*world), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(world != MAP_FAILED);
	introduce_nics();
	await_progress();

	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		first_turns(&trials[i]);
	while (seconds < limit || !all_tried()) {
		struct trial *trial = &trials[random() % ARRAY_SIZE(trials)];

		/* Those take longer, and little moves meanwhile. */
		if (trial->harm != DEADLY || random() % 2)
			run_trial(trial, random() % MAX_SPELL_MS);

		seconds = (now_ns() - start) / NSEC_PER_SEC;
		if (seconds / REPORT_S > reported / REPORT_S) {
			report_progress(seconds);
			reported = seconds;
		}
	}

	for (struct worker *w = world->workers; w < world->workers + WORKERS; w++)
		if (w->pid)
			end_worker(w);
	report_progress((now_ns() - start) / NSEC_PER_SEC);
	report_totals();
	return 0;
}
