// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * ronic-rsh, also installed as ssh: runs a shell command in another guest, as
 * the user, in the directory and with the variables that the launcher's own
 * command got there. It asks for no password: the guests' network reaches
 * nothing but guests of the same run.
 */
#include <arpa/inet.h>
#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "init.h"

#define RSH_PORT	514
/* ssh's status for a failure of its own */
#define EXIT_RSH	255
/* ssh's options. Only -n means anything here. */
#define SSH_OPTIONS	"+46ACKTXYafknqtvxE:F:b:c:e:i:l:m:o:p:"

static struct msg msg;

static void send_at_once(int fd)
{
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
}

static void serve(int fd, const struct plan *launchers)
{
	struct plan plan = *launchers;

	signal(SIGCHLD, SIG_DFL);
	send_at_once(fd);
	if (!msg_recv(fd, &msg) || msg.hdr.type != MSG_ARG)
		return;

	plan.config.flags &= ~(GUEST_TERMINAL | GUEST_JOIN_STDERR);
	plan.argv = (struct strings){};
	strings_add(&plan.argv, "/bin/bash");
	if (msg.hdr.len) {
		strings_add(&plan.argv, "-c");
		strings_add(&plan.argv, msg.data);
	}
	job_serve(fd, &plan, true);
}

void start_rsh_server(const struct plan *plan)
{
	struct sockaddr_in any = {
		.sin_family = AF_INET,
		.sin_port = htons(RSH_PORT),
	};
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	pid_t pid;

	/* Each run of a sweep has a new server. */
	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (bind(listener, (struct sockaddr *)&any, sizeof(any)) ||
	    listen(listener, SOMAXCONN))
		die("cannot listen for other guests: %m");

	pid = fork();
	if (pid < 0)
		die("cannot fork: %m");
	if (pid) {
		close(listener);
		return;
	}

	close(launcher);
	signal(SIGCHLD, SIG_IGN);
	for (;;) {
		int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

		if (fd >= 0 && !fork()) {
			close(listener);
			serve(fd, plan);
			exit(0);
		}
		close(fd);
	}
}

/* Not getaddrinfo(): a static program that calls it loads shared libraries. */
static bool resolve(const char *host, struct in_addr *address)
{
	FILE *hosts = fopen("/etc/hosts", "re");
	char line[256], number[64], name[64];
	bool found = inet_pton(AF_INET, host, address);

	while (!found && hosts && fgets(line, sizeof(line), hosts))
		found = sscanf(line, "%63s %63s", number, name) == 2 &&
			!strcasecmp(name, host) &&
			inet_pton(AF_INET, number, address);
	if (hosts)
		fclose(hosts);
	return found;
}

static int connect_to(const char *destination)
{
	const char *at = strchr(destination, '@');
	const char *host = at ? at + 1 : destination;
	struct sockaddr_in peer = {
		.sin_family = AF_INET,
		.sin_port = htons(RSH_PORT),
	};
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (!resolve(host, &peer.sin_addr))
		errx(EXIT_RSH, "there is no guest called %s", host);
	if (connect(fd, (struct sockaddr *)&peer, sizeof(peer)))
		err(EXIT_RSH, "cannot reach %s", host);
	send_at_once(fd);
	return fd;
}

static int relay(int fd, bool want_input)
{
	static char chunk[MSG_CHUNK];

	for (;;) {
		struct pollfd fds[] = {
			{ want_input ? STDIN_FILENO : -1, POLLIN, 0 },
			{ fd, POLLIN, 0 },
		};

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[0].revents) {
			ssize_t n = read(STDIN_FILENO, chunk, sizeof(chunk));

			msg_send(fd, MSG_STDIN, chunk, n > 0 ? n : 0);
			want_input = false;
		}
		if (!fds[1].revents)
			continue;
		if (!msg_recv(fd, &msg))
			errx(EXIT_RSH, "the other guest hung up");

		switch (msg.hdr.type) {
		case MSG_STDIN_TAKEN:
			want_input = true;
			break;
		case MSG_STDOUT:
			write_all(STDOUT_FILENO, msg.data, msg.hdr.len);
			break;
		case MSG_STDERR:
			write_all(STDERR_FILENO, msg.data, msg.hdr.len);
			break;
		case MSG_EXIT:
			return exit_status(msg.value);
		}
	}
}

/* Skips the options at optind, and returns whether -n is among them. */
static bool skip_options(int argc, char **argv)
{
	bool no_input = false;
	int option;

	while ((option = getopt(argc, argv, SSH_OPTIONS)) != -1) {
		if (option == '?')
			exit(EXIT_RSH);
		no_input |= option == 'n';
	}
	return no_input;
}

int rsh_main(int argc, char **argv)
{
	bool no_input = skip_options(argc, argv);
	const char *command = "";
	int fd;

	if (optind == argc)
		errx(EXIT_RSH, "usage: ronic-rsh [-n] GUEST [COMMAND...]");
	fd = connect_to(argv[optind++]);
	no_input |= skip_options(argc, argv);

	for (int i = optind; i < argc; i++)
		command = format("%s%s%s", command, i > optind ? " " : "", argv[i]);

	if (!msg_send(fd, MSG_ARG, command, strlen(command)))
		err(EXIT_RSH, "cannot send the command");
	msg_send(fd, MSG_START, NULL, 0);
	if (no_input)
		msg_send(fd, MSG_STDIN, NULL, 0);
	return relay(fd, !no_input);
}
