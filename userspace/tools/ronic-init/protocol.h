/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * What ronic-vm and a guest's init say to each other over a virtio serial
 * port, and ronic-rsh and another guest over TCP.
 *
 *	guest			launcher
 *	MSG_HELLO	->
 *			<-	MSG_ARG, MSG_ENV, MSG_SHARE_*..., MSG_CONFIG
 *	MSG_READY	->
 *			<-	MSG_START, once every guest is ready
 *		 (input, output and signals)
 *	MSG_EXIT	->
 *			<-	MSG_STOP, once every command has ended
 *	MSG_STOPPED	->
 *			<-	MSG_AGAIN, to go on from MSG_READY
 *
 * Only one MSG_STDIN is ever unanswered, so input that the command does not
 * read never keeps a signal from reaching it.
 */
#ifndef RONIC_PROTOCOL_H
#define RONIC_PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum msg_type {
	/* To the guest */
	MSG_ARG,		/* string: the command's next argument */
	MSG_ENV,		/* string: NAME=VALUE */
	MSG_SHARE_RW,		/* string: where to mount the next share */
	MSG_SHARE_RO,
	MSG_CWD,		/* string */
	MSG_CONFIG,		/* struct guest_config */
	MSG_START,
	MSG_STDIN,		/* bytes; none at the end of the input */
	MSG_SIGNAL,		/* int */
	MSG_RESIZE,		/* struct winsize */
	MSG_CLOSE,		/* int: nobody reads this descriptor any more */
	MSG_STOP,
	MSG_AGAIN,		/* uint64_t: the next seed */

	/* From the guest */
	MSG_HELLO,
	MSG_READY,
	MSG_STDIN_TAKEN,
	MSG_STDOUT,		/* bytes */
	MSG_STDERR,		/* bytes */
	MSG_EXIT,		/* int: as from wait() */
	MSG_STOPPED,		/* int: the kernel's taint mask */
	MSG_FAILED,		/* string: why the guest cannot go on */
};

enum guest_flag {
	GUEST_IDO		= 1 << 0,
	GUEST_RXE		= 1 << 1,
	GUEST_TERMINAL		= 1 << 2,	/* input and output are a tty */
	GUEST_JOIN_STDERR	= 1 << 3,	/* errors go where output goes */
	GUEST_OTHER_KERNEL	= 1 << 4,	/* not the root image's */
	GUEST_NO_LINK		= 1 << 5,	/* and no way to get one */
};

struct guest_config {
	int64_t time_us;	/* what to set the clock to */
	uint64_t seed;
	uint32_t flags;
	uint32_t rank;
	uint32_t size;
	uint32_t nics;		/* in each guest */
	uint32_t uid;
	uint32_t gid;
	uint16_t rows;
	uint16_t columns;
};

/*
 * NIC n of a guest is host number HOST_NUMBER() on the guests' subnet. That is
 * also the last byte of its MAC address.
 */
#define GUEST_SUBNET		"192.0.2."
#define HOST_NUMBER(rank, nics, n) ((rank) * (nics) + (n) + 1)

/* Room for a RoCE MTU of 4096 under any headers. */
#define GUEST_MTU		4200

/* 9p mount tags */
#define TAG_PRODUCTS		"products"
#define TAG_DRIVER		"driver"	/* with GUEST_OTHER_KERNEL */
#define TAG_MODULES		"modules"	/* likewise */
#define TAG_SHARE		"share%u"

/* Exit statuses, as env(1) and timeout(1) have them */
#define EXIT_TIMED_OUT		124
#define EXIT_LAUNCHER		125
#define EXIT_CANNOT_RUN		126
#define EXIT_NOT_FOUND		127

/* The longest argument that Linux passes to a program. */
#define MSG_MAX			(128 * 1024)
/* How much of a stream goes into one message. */
#define MSG_CHUNK		(60 * 1024)

struct msg_header {
	uint32_t type;
	uint32_t len;
};

struct msg {
	struct msg_header hdr;
	union {
		/* msg_recv() puts a null byte after the payload. */
		char data[MSG_MAX + 1];
		int value;
	};
};

bool write_all(int fd, const void *buf, size_t len);
bool msg_send(int fd, enum msg_type type, const void *data, size_t len);
bool msg_recv(int fd, struct msg *msg);
int exit_status(int wait_status);

#endif
