// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* Messages on a byte stream. Both ends link this file. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol.h"

/* Waits even where another process made @fd non-blocking. */
bool write_all(int fd, const void *buf, size_t len)
{
	struct pollfd writable = { .fd = fd, .events = POLLOUT };
	const char *next = buf;

	while (len) {
		ssize_t n = write(fd, next, len);

		if (n >= 0) {
			next += n;
			len -= n;
		} else if (errno == EAGAIN) {
			poll(&writable, 1, -1);
		} else if (errno != EINTR) {
			return false;
		}
	}
	return true;
}

static bool read_all(int fd, void *buf, size_t len)
{
	char *next = buf;

	while (len) {
		ssize_t n = read(fd, next, len);

		if (n > 0) {
			next += n;
			len -= n;
		} else if (!n || errno != EINTR) {
			return false;
		}
	}
	return true;
}

bool msg_send(int fd, enum msg_type type, const void *data, size_t len)
{
	struct msg msg;

	if (len > MSG_MAX) {
		errno = EMSGSIZE;
		return false;
	}

	/* One write: each costs a guest a round trip to QEMU. */
	msg.hdr = (struct msg_header){ .type = type, .len = len };
	if (len)
		memcpy(msg.data, data, len);
	return write_all(fd, &msg, sizeof(msg.hdr) + len);
}

/* False at the end of the stream, or if it makes no sense. */
bool msg_recv(int fd, struct msg *msg)
{
	msg->value = 0;
	if (!read_all(fd, &msg->hdr, sizeof(msg->hdr)) ||
	    msg->hdr.len > MSG_MAX || !read_all(fd, msg->data, msg->hdr.len))
		return false;

	msg->data[msg->hdr.len] = '\0';
	return true;
}

/* What a shell would put in $?. */
int exit_status(int wait_status)
{
	if (WIFSIGNALED(wait_status))
		return 128 + WTERMSIG(wait_status);
	return WEXITSTATUS(wait_status);
}
