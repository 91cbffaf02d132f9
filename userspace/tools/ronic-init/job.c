// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* Runs a command, and relays its input, output, signals and exit status. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "init.h"

#define NR_STREAMS	3
/* More than a terminal holds. */
#define TERMINAL_BYTES	(128 * 1024)

struct job {
	const struct plan *plan;
	int channel;
	pid_t pid;		/* 0 unless the command is running */
	bool status_due;
	int status;
	int fd[NR_STREAMS];	/* our ends of its descriptors, or -1 */
	char input[MSG_MAX];
	size_t input_done;
	size_t input_len;
};

static bool on_terminal(const struct job *job)
{
	return job->plan->config.flags & GUEST_TERMINAL;
}

static void close_stream(struct job *job, int stream)
{
	close(job->fd[stream]);
	job->fd[stream] = -1;
}

static void __noreturn exec_command(const struct job *job, const int *theirs)
{
	const struct plan *plan = job->plan;
	sigset_t none;
	int status;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	for (int i = 0; i < NR_STREAMS; i++) {
		dup2(theirs[i], i);
		/* Opening /dev/stdout checks the owner. */
		if (fchown(i, plan->config.uid, plan->config.gid))
			die("cannot hand over descriptor %d: %m", i);
	}
	if (on_terminal(job))
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);

	if (chdir(plan->cwd))
		die("cannot enter %s: %m", plan->cwd);
	if (setgroups(0, NULL) || setgid(plan->config.gid) ||
	    setuid(plan->config.uid))
		die("cannot become user %u: %m", plan->config.uid);

	clearenv();
	setenv("PATH", GUEST_PATH, 1);
	setenv("HOME", plan->config.uid ? "/home/user" : "/root", 1);
	setenv("USER", plan->config.uid ? "user" : "root", 1);
	setenv("RONIC_RANK", format("%u", plan->config.rank), 1);
	setenv("RONIC_SIZE", format("%u", plan->config.size), 1);
	for (unsigned int i = 0; i < plan->env.count; i++)
		putenv(plan->env.v[i]);

	execvp(plan->argv.v[0], plan->argv.v);
	status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	fprintf(stderr, "ronic-vm: cannot run '%s': %m\n", plan->argv.v[0]);
	_exit(status);
}

static void open_pipe(struct job *job, int *theirs, int stream)
{
	bool ours_writes = stream == STDIN_FILENO;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		die("cannot make a pipe: %m");
	job->fd[stream] = ends[ours_writes];
	theirs[stream] = ends[!ours_writes];
}

static int duplicate(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, NR_STREAMS);
}

static void open_terminal(struct job *job, int *theirs)
{
	struct winsize size = {
		.ws_row = job->plan->config.rows,
		.ws_col = job->plan->config.columns,
	};
	int master, slave;

	if (openpty(&master, &slave, NULL, NULL, &size))
		die("cannot make a terminal: %m");
	for (int i = STDIN_FILENO; i <= STDOUT_FILENO; i++) {
		job->fd[i] = duplicate(master);
		theirs[i] = duplicate(slave);
	}
	close(master);
	close(slave);
}

static void start(struct job *job)
{
	int theirs[NR_STREAMS];

	if (on_terminal(job)) {
		open_terminal(job, theirs);
	} else {
		open_pipe(job, theirs, STDIN_FILENO);
		open_pipe(job, theirs, STDOUT_FILENO);
	}
	if (job->plan->config.flags & GUEST_JOIN_STDERR)
		theirs[STDERR_FILENO] = duplicate(theirs[STDOUT_FILENO]);
	else
		open_pipe(job, theirs, STDERR_FILENO);

	job->pid = fork();
	if (job->pid < 0)
		die("cannot fork: %m");
	if (!job->pid)
		exec_command(job, theirs);

	for (int i = 0; i < NR_STREAMS; i++) {
		close(theirs[i]);
		fcntl(job->fd[i], F_SETFL, O_NONBLOCK);
	}
}

/* Input that the command has closed is never answered, so no more comes. */
static void feed_input(struct job *job)
{
	ssize_t n = write(job->fd[STDIN_FILENO], job->input + job->input_done,
			  job->input_len - job->input_done);

	if (n < 0) {
		if (errno != EAGAIN)
			close_stream(job, STDIN_FILENO);
		return;
	}

	job->input_done += n;
	if (job->input_done == job->input_len)
		msg_send(job->channel, MSG_STDIN_TAKEN, NULL, 0);
}

/* Returns how many bytes there were. */
static size_t relay_output(struct job *job, int stream)
{
	static char chunk[MSG_CHUNK];
	ssize_t n = read(job->fd[stream], chunk, sizeof(chunk));

	if (n > 0) {
		msg_send(job->channel,
			 stream == STDOUT_FILENO ? MSG_STDOUT : MSG_STDERR,
			 chunk, n);
		return n;
	}
	if (!n || errno != EAGAIN)
		close_stream(job, stream);
	return 0;
}

/* All that the command wrote, but not all that its orphans go on to write. */
static void drain_output(struct job *job, int stream)
{
	ssize_t left = fcntl(job->fd[stream], F_GETPIPE_SZ);
	size_t n;

	if (left < 0)
		left = TERMINAL_BYTES;
	while (left > 0 && (n = relay_output(job, stream)))
		left -= n;
}

static void reap(struct job *job, int signals)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(signals, &info, sizeof(info)) < 0)
		return;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid != job->pid)
			continue;
		job->pid = 0;
		job->status = status;
		job->status_due = true;
		drain_output(job, STDOUT_FILENO);
		drain_output(job, STDERR_FILENO);
	}
}

/* A signal that ends a job goes, as from a terminal, to its process group. */
static void deliver(const struct job *job, int sig)
{
	pid_t group = on_terminal(job) ? tcgetpgrp(job->fd[STDIN_FILENO]) : 0;

	if (!job->pid)
		return;

	if (sig == SIGUSR1 || sig == SIGUSR2)
		kill(job->pid, sig);
	else
		kill(group > 0 ? -group : -job->pid, sig);
}

static void obey(struct job *job, const struct msg *msg)
{
	switch (msg->hdr.type) {
	case MSG_START:
		start(job);
		break;
	case MSG_STDIN:
		memcpy(job->input, msg->data, msg->hdr.len);
		job->input_done = 0;
		job->input_len = msg->hdr.len;
		if (!msg->hdr.len)
			close_stream(job, STDIN_FILENO);
		break;
	case MSG_SIGNAL:
		deliver(job, msg->value);
		break;
	case MSG_RESIZE:
		ioctl(job->fd[STDIN_FILENO], TIOCSWINSZ, msg->data);
		break;
	case MSG_CLOSE:
		if (msg->value == STDOUT_FILENO || msg->value == STDERR_FILENO)
			close_stream(job, msg->value);
		break;
	}
}

static int watch_children(void)
{
	sigset_t set;
	int fd;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (fd < 0)
		die("cannot watch for signals: %m");
	sigaddset(&set, SIGPIPE);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return fd;
}

/**
 * job_serve() - run a command when told to, and serve it
 * @channel: where the messages come from and go
 * @plan: the command
 * @remote: hold the exit status back until the output has ended, as ssh does
 *
 * Return: true on MSG_STOP; false if the other end hung up.
 */
bool job_serve(int channel, const struct plan *plan, bool remote)
{
	enum { CHANNEL = NR_STREAMS, CHILDREN };
	struct job job = { .plan = plan, .channel = channel, .fd = { -1, -1, -1 } };
	int children = watch_children();
	static struct msg msg;

	for (;;) {
		bool has_input = job.input_done < job.input_len;
		struct pollfd fds[] = {
			{ has_input ? job.fd[STDIN_FILENO] : -1, POLLOUT, 0 },
			{ job.fd[STDOUT_FILENO], POLLIN, 0 },
			{ job.fd[STDERR_FILENO], POLLIN, 0 },
			[CHANNEL] = { channel, POLLIN, 0 },
			[CHILDREN] = { children, POLLIN, 0 },
		};

		if (poll(fds, ARRAY_SIZE(fds), -1) < 0)
			continue;

		if (fds[STDIN_FILENO].revents)
			feed_input(&job);
		for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++)
			if (fds[i].revents)
				relay_output(&job, i);
		if (fds[CHILDREN].revents)
			reap(&job, children);

		if (job.status_due &&
		    (!remote || (job.fd[STDOUT_FILENO] < 0 &&
				 job.fd[STDERR_FILENO] < 0))) {
			msg_send(channel, MSG_EXIT, &job.status, sizeof(int));
			job.status_due = false;
		}

		if (!fds[CHANNEL].revents)
			continue;
		if (!msg_recv(channel, &msg)) {
			deliver(&job, SIGHUP);
			return false;
		}
		if (msg.hdr.type == MSG_STOP)
			break;
		obey(&job, &msg);
	}

	for (int i = 0; i < NR_STREAMS; i++)
		close_stream(&job, i);
	close(children);
	return true;
}
