// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* The course of a run, from the boot to the exit status. */
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "vm.h"

#define SECONDS(n)	((gint64)(n) * G_USEC_PER_SEC)
#define NEVER		G_MAXINT64

#define BOOT_LIMIT_S	120	/* and BOOT_EACH_S for each guest */
#define BOOT_EACH_S	30
#define STOP_LIMIT_S	120
/* For a command that was asked to end */
#define GRACE_S		5
/* For QEMU to close its files */
#define QUIT_LIMIT_S	10
/* Two interrupts within this end a run that has a terminal. */
#define DOUBLE_KEY_S	1

/* The kernel's taint flags for a bad page, an oops and a warning */
#define TAINT_TROUBLE	(1 << 5 | 1 << 7 | 1 << 9)

enum phase { BOOTING, RUNNING, STOPPING };

static struct run {
	struct guest guests[MAX_GUESTS];
	struct stdio_mode mode;
	GAsyncQueue *events;
	sigset_t signals;

	enum phase phase;
	unsigned int finished;	/* a bit for each guest through this phase */
	gint64 deadline;
	bool started;		/* the command has run */

	int status;		/* the first that was not 0 */
	bool timed_out;
	bool interrupted;
	int signal;		/* the last that asked us to end */
	gint64 signal_time;

	struct guest *culprit;	/* whose failure ends the run */
	const char *cause;	/* NULL if its QEMU just went */
} run;

void post_event(struct event event)
{
	g_async_queue_push(run.events, g_memdup2(&event, sizeof(event)));
}

static void *await_signals(void *unused)
{
	int sig;

	while (!sigwait(&run.signals, &sig))
		post_event((struct event){ .type = EVENT_SIGNAL, .value = sig });
	return NULL;
}

static void catch_signals(void)
{
	static const int caught[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH,
	};
	sigset_t blocked;

	sigemptyset(&run.signals);
	for (size_t i = 0; i < G_N_ELEMENTS(caught); i++) {
		struct sigaction action;

		/* As under nohup */
		sigaction(caught[i], NULL, &action);
		if (action.sa_handler != SIG_IGN)
			sigaddset(&run.signals, caught[i]);
	}

	blocked = run.signals;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGTTIN);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	signal(SIGCHLD, SIG_DFL);
	g_thread_new("signals", await_signals, NULL);
}

static void broadcast(enum msg_type type, const void *data, size_t len)
{
	for (unsigned int rank = 0; rank < options.guests; rank++)
		guest_send(&run.guests[rank], type, data, len);
}

static const char *explain_end(int qemu_status)
{
	if (WIFSIGNALED(qemu_status))
		return g_strdup_printf("QEMU died: %s",
				       strsignal(WTERMSIG(qemu_status)));
	if (qemu_status)
		return "QEMU failed";
	return "it shut down before the run was over";
}

/* Whatever else went wrong, a kernel's complaint is the likely root of it. */
static bool report(struct guest *guest, int qemu_status)
{
	const char *trouble = kernel_log_trouble(guest->log);
	const char *cause = NULL;

	if (guest == run.culprit)
		cause = run.cause ?: explain_end(qemu_status);
	else if (qemu_status && !WIFSIGNALED(qemu_status))
		cause = explain_end(qemu_status);

	if (trouble)
		say("guest%u: the kernel reported: %s", guest->rank, trouble);
	if (cause && (!trouble || run.cause || qemu_status))
		say("guest%u: %s", guest->rank, cause);
	if (trouble || cause)
		kernel_log_print(guest->log);
	return trouble || cause;
}

/* So that a shell sees that we were interrupted, and leaves its loop. */
static void end_by_signal(int sig)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, sig);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(sig);
}

static void note_status(int status)
{
	run.status = run.status ?: status;
}

static void conclude(void)
{
	if (options.check) {
		check_report();
		note_status(check_has_failed());
	}
	if (options.seeds && !run.signal)
		conclude_seeds(run.status);
}

static void G_GNUC_NORETURN finish(void)
{
	gint64 deadline = g_get_monotonic_time() + SECONDS(QUIT_LIMIT_S);
	bool failed = false;

	terminal_release();
	for (unsigned int rank = 0; rank < options.guests; rank++)
		kill(run.guests[rank].pid, SIGTERM);
	for (unsigned int rank = 0; rank < options.guests; rank++) {
		struct guest *guest = &run.guests[rank];

		failed |= report(guest, guest_reap(guest, deadline));
	}

	if (run.timed_out)
		say("timed out after %g s", (double)options.timeout / SECONDS(1));
	if (failed)
		run.status = EXIT_LAUNCHER;
	if (run.started)
		conclude();
	check_clean_up();
	if (run.signal && run.signal != SIGQUIT && run.status == 128 + run.signal)
		end_by_signal(run.signal);
	_exit(run.status);
}

static void G_GNUC_NORETURN fail(struct guest *guest, const char *cause)
{
	run.culprit = guest;
	run.cause = cause;
	finish();
}

static bool is_ending(void)
{
	return run.timed_out || run.interrupted;
}

static void enter_phase(enum phase phase, gint64 limit)
{
	run.phase = phase;
	run.finished = 0;
	run.deadline = limit ? g_get_monotonic_time() + limit : NEVER;
}

static void await_guests(void)
{
	enter_phase(BOOTING, SECONDS(BOOT_LIMIT_S + BOOT_EACH_S * options.guests));
}

static void start_commands(void)
{
	if (options.seeds)
		announce_seed();
	run.started = true;
	enter_phase(RUNNING, options.timeout);
	if (run.mode.terminal)
		terminal_take();
	broadcast(MSG_START, NULL, 0);

	/* Input could be read only once, and the runs of a sweep must be alike. */
	for (unsigned int rank = 0; rank < options.guests; rank++)
		if (rank || options.seeds)
			guest_send(&run.guests[rank], MSG_STDIN, NULL, 0);
		else
			guest_feed_stdin(&run.guests[rank]);
}

/* The commands have ended, and so has all that they left running. */
static void finish_or_repeat(void)
{
	uint64_t seed;

	if (run.status || is_ending() || (options.check && check_has_failed()) ||
	    !next_seed())
		finish();

	seed = current_seed();
	broadcast(MSG_AGAIN, &seed, sizeof(seed));
	await_guests();
}

/* Returns whether @guest is the last through this phase. */
static bool is_last(const struct guest *guest)
{
	run.finished |= 1U << guest->rank;
	return run.finished == (1U << options.guests) - 1;
}

static void on_message(const struct event *event)
{
	struct guest *guest = event->guest;

	switch (event->message) {
	case MSG_HELLO:
		send_plan(guest, &run.mode);
		break;
	case MSG_READY:
		if (is_last(guest))
			start_commands();
		break;
	case MSG_EXIT:
		note_status(exit_status(event->value));
		if (is_last(guest)) {
			enter_phase(STOPPING,
				    SECONDS(is_ending() ? GRACE_S : STOP_LIMIT_S));
			broadcast(MSG_STOP, NULL, 0);
		}
		break;
	case MSG_STOPPED:
		if (event->value & TAINT_TROUBLE)
			fail(guest, "a warning or an oops has tainted the kernel");
		if (is_last(guest))
			finish_or_repeat();
		break;
	case MSG_FAILED:
		fail(guest, event->text);
	default:
		fail(guest, "its init makes no sense; run make");
	}
}

static void ask_to_end(int sig)
{
	broadcast(MSG_SIGNAL, &sig, sizeof(sig));
	run.deadline = g_get_monotonic_time() + SECONDS(GRACE_S);
}

static void on_interrupt(int sig)
{
	gint64 now = g_get_monotonic_time();
	/* Ctrl-C need not end a program on a terminal: think of gdb. */
	bool is_key = run.mode.terminal && sig == SIGINT;
	bool insists = is_key && now - run.signal_time < SECONDS(DOUBLE_KEY_S);

	run.signal = sig;
	run.signal_time = now;
	if (run.phase != RUNNING || insists) {
		note_status(128 + sig);
		finish();
	}

	if (is_key || is_ending()) {
		broadcast(MSG_SIGNAL, &sig, sizeof(sig));
	} else {
		run.interrupted = true;
		ask_to_end(sig);
	}
}

static void on_signal(int sig)
{
	struct winsize size;

	if (sig == SIGWINCH) {
		if (run.phase == RUNNING && run.mode.terminal &&
		    !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
			broadcast(MSG_RESIZE, &size, sizeof(size));
	} else if (run.phase == RUNNING && (sig == SIGUSR1 || sig == SIGUSR2)) {
		broadcast(MSG_SIGNAL, &sig, sizeof(sig));
	} else {
		on_interrupt(sig);
	}
}

static void on_deadline(void)
{
	struct guest *late = &run.guests[g_bit_nth_lsf(~run.finished, -1)];

	if (is_ending()) {
		if (run.phase == RUNNING)
			note_status(128 + run.signal);
		finish();
	}
	if (run.phase == BOOTING)
		fail(late, "it did not finish booting");
	if (run.phase == STOPPING)
		fail(late, "it hung after the command had ended");

	run.timed_out = true;
	note_status(EXIT_TIMED_OUT);
	ask_to_end(SIGTERM);
}

static struct event *next_event(void)
{
	gint64 left = run.deadline - g_get_monotonic_time();

	if (left <= 0)
		return NULL;
	if (run.deadline == NEVER)
		return g_async_queue_pop(run.events);
	return g_async_queue_timeout_pop(run.events, left);
}

void run_guests(const char *layer)
{
	run.events = g_async_queue_new();
	choose_stdio_mode(&run.mode);
	catch_signals();
	if (options.check)
		check_prepare();

	wire_connect(run.guests);
	for (unsigned int rank = 0; rank < options.guests; rank++) {
		run.guests[rank].rank = rank;
		guest_launch(&run.guests[rank], layer, &run.mode);
	}
	await_guests();

	for (;;) {
		g_autofree struct event *event = next_event();

		if (!event)
			on_deadline();
		else if (event->type == EVENT_MESSAGE)
			on_message(event);
		else if (event->type == EVENT_SIGNAL)
			on_signal(event->value);
		else if (event->type == EVENT_GONE)
			fail(event->guest, NULL);
		else
			die("cannot write the command's output: %s",
			    g_strerror(event->value));
	}
}
