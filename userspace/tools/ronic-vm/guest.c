// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* One QEMU process, and the threads that carry bytes to and from it. */
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "vm.h"

#define REAP_POLL_US		2000
#define FOREGROUND_POLL_US	200000

/* What QEMU says about things that we do on purpose. */
#define EXPECTED_REMARKS \
	"terminating on signal 15|nic \\S+ has no peer|not connected to host network"

struct letter {
	enum msg_type type;
	size_t len;
	char data[];
};

/* Never blocks, and any thread may call it. */
void guest_send(struct guest *guest, enum msg_type type, const void *data,
		size_t len)
{
	struct letter *letter = g_malloc(sizeof(*letter) + len);

	letter->type = type;
	letter->len = len;
	if (len)
		memcpy(letter->data, data, len);
	g_async_queue_push(guest->outbox, letter);
}

static void *write_channel(void *arg)
{
	struct guest *guest = arg;
	bool sent;

	do {
		g_autofree struct letter *letter = g_async_queue_pop(guest->outbox);

		sent = msg_send(guest->channel, letter->type, letter->data,
				letter->len);
	} while (sent);
	return NULL;
}

/* A reader that has left is the command's to find out about, by SIGPIPE. */
static void check_output(struct guest *guest, int fd, bool written)
{
	if (written)
		return;

	if (errno == EPIPE)
		guest_send(guest, MSG_CLOSE, &fd, sizeof(fd));
	else
		post_event((struct event){ .type = EVENT_WRITE_ERROR, .value = errno });
}

static void flush_output(struct guest *guest)
{
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		check_output(guest, fd, output_flush(guest->output[fd]));
}

static void *read_channel(void *arg)
{
	g_autofree struct msg *msg = g_new(struct msg, 1);
	struct guest *guest = arg;

	while (msg_recv(guest->channel, msg)) {
		int fd = msg->hdr.type == MSG_STDOUT ? STDOUT_FILENO : STDERR_FILENO;

		switch (msg->hdr.type) {
		case MSG_STDOUT:
		case MSG_STDERR:
			check_output(guest, fd,
				     output_write(guest->output[fd], msg->data,
						  msg->hdr.len));
			break;
		case MSG_STDIN_TAKEN:
			g_async_queue_push(guest->stdin_taken, guest);
			break;
		default:
			flush_output(guest);
			post_event((struct event){
				.type = EVENT_MESSAGE,
				.guest = guest,
				.message = msg->hdr.type,
				.value = msg->value,
				.text = g_strdup(msg->data),
			});
		}
	}
	flush_output(guest);
	post_event((struct event){ .type = EVENT_GONE, .guest = guest });
	return NULL;
}

static size_t read_stdin(char *chunk)
{
	struct pollfd readable = { .fd = STDIN_FILENO, .events = POLLIN };
	ssize_t n;

	while ((n = read(STDIN_FILENO, chunk, MSG_CHUNK)) < 0) {
		if (errno == EAGAIN)
			poll(&readable, 1, -1);
		else if (errno == EIO && isatty(STDIN_FILENO))
			g_usleep(FOREGROUND_POLL_US);	/* a background job */
		else
			return 0;
	}
	return n;
}

static void *relay_stdin(void *arg)
{
	g_autofree char *chunk = g_malloc(MSG_CHUNK);
	struct guest *guest = arg;
	size_t n;

	do {
		n = read_stdin(chunk);
		guest_send(guest, MSG_STDIN, chunk, n);
	} while (n && g_async_queue_pop(guest->stdin_taken));
	return NULL;
}

void guest_feed_stdin(struct guest *guest)
{
	g_thread_new("stdin", relay_stdin, guest);
}

static void *read_console(void *fd)
{
	return kernel_log_collect(GPOINTER_TO_INT(fd));
}

static void *relay_qemu_stderr(void *arg)
{
	g_autoptr(GRegex) expected = g_regex_new(EXPECTED_REMARKS, G_REGEX_RAW, 0, NULL);
	struct guest *guest = arg;
	struct output *output = output_new(STDERR_FILENO, guest->tag);
	FILE *stream = fdopen(guest->qemu_stderr, "r");
	char line[4096];

	while (fgets(line, sizeof(line), stream))
		if (!g_regex_match(expected, line, 0, NULL))
			output_write(output, line, strlen(line));
	output_flush(output);
	fclose(stream);
	return NULL;
}

/*
 * QEMU's main loop carries frames and timers, and guests that poll can fill every
 * core. From Linux 6.12 a thread with a shorter slice preempts them when it
 * wakes, and gets no greater share. The threads that it starts do not inherit it.
 */
static void shorten_time_slice(void)
{
	struct sched_attr attr;

	if (sched_getattr(0, &attr, sizeof(attr), 0) || attr.sched_nice < 0 ||
	    attr.sched_policy != SCHED_OTHER)
		return;
	attr.sched_runtime = 100 * 1000;
	attr.sched_flags = SCHED_FLAG_RESET_ON_FORK;
	sched_setattr(0, &attr, 0);
}

/* QEMU hears no Ctrl-C but ours, and does not outlive us however we end. */
static void prepare_child(void *parent)
{
	sigset_t none;

	if (options.user)
		disguise_root();
	shorten_time_slice();
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != GPOINTER_TO_INT(parent))
		_exit(EXIT_LAUNCHER);

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Hands over @fds, which become FD_CHANNEL and those after it. */
static void spawn(struct guest *guest, char **argv, const int *fds, size_t count)
{
	int targets[FD_WIRE - FD_CHANNEL + MAX_GUESTS];
	GError *err = NULL;

	for (size_t i = 0; i < count; i++)
		targets[i] = FD_CHANNEL + i;

	if (!g_spawn_async_with_pipes_and_fds(NULL, (const char **)argv, NULL,
					      G_SPAWN_DO_NOT_REAP_CHILD |
					      G_SPAWN_STDOUT_TO_DEV_NULL,
					      prepare_child, GINT_TO_POINTER(getpid()),
					      -1, -1, -1, fds, targets, count,
					      &guest->pid, NULL, NULL,
					      &guest->qemu_stderr, &err))
		die("cannot start QEMU: %s", err->message);

	for (size_t i = 0; i < count; i++)
		close(fds[i]);
}

void guest_launch(struct guest *guest, const char *layer,
		  const struct stdio_mode *mode)
{
	int fds[FD_WIRE - FD_CHANNEL + MAX_GUESTS], channel[2], console[2];
	size_t count = 0;

	make_socket_pair(channel);
	make_socket_pair(console);
	fds[count++] = channel[1];
	fds[count++] = console[1];
	for (unsigned int i = 0; i < guest->nr_wires; i++)
		fds[count++] = guest->wires[i];
	spawn(guest, qemu_command(guest->rank, layer), fds, count);

	guest->channel = channel[0];
	guest->outbox = g_async_queue_new();
	guest->stdin_taken = g_async_queue_new();
	if (mode->tagged)
		guest->tag = g_strdup_printf("[guest%u] ", guest->rank);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		guest->output[fd] = output_new(fd, guest->tag);

	g_thread_new("to guest", write_channel, guest);
	g_thread_new("from guest", read_channel, guest);
	guest->stderr_reader = g_thread_new("qemu stderr", relay_qemu_stderr, guest);
	guest->console_reader = g_thread_new("console", read_console,
					     GINT_TO_POINTER(console[0]));
}

/* Waits for QEMU to end, and kills it at @deadline. Returns its wait status. */
int guest_reap(struct guest *guest, gint64 deadline)
{
	int status = 0;

	while (!waitpid(guest->pid, &status, WNOHANG)) {
		if (g_get_monotonic_time() > deadline)
			kill(guest->pid, SIGKILL);
		g_usleep(REAP_POLL_US);
	}
	g_thread_join(guest->stderr_reader);
	guest->log = g_thread_join(guest->console_reader);
	return status;
}
