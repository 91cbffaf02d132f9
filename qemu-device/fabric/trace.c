// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Writes the trace file, in which each run becomes its TLPs.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fabric/internal.h"

struct ronic_trace {
	FILE *file;
	char *path;
	u64 tlps;
	bool failed;
	char buffer[64 << 10];
};

static const u8 cargo_codes[RONIC_NUM_CARGO_KINDS] = {
	[RONIC_CARGO_PAYLOAD]		= RONIC_TRACE_PAYLOAD,
	[RONIC_CARGO_READ_RESPONSE]	= RONIC_TRACE_READ_RESPONSE,
	[RONIC_CARGO_FRAME]		= RONIC_TRACE_FRAME,
	[RONIC_CARGO_CQE]		= RONIC_TRACE_CQE,
	[RONIC_CARGO_EQE]		= RONIC_TRACE_EQE,
	[RONIC_CARGO_MSIX]		= RONIC_TRACE_MSIX,
	[RONIC_CARGO_CONTROL]		= RONIC_TRACE_CONTROL,
	[RONIC_CARGO_ATOMIC]		= RONIC_TRACE_ATOMIC_TARGET,
	[RONIC_CARGO_READ_SOURCE]	= RONIC_TRACE_READ_SOURCE,
	[RONIC_CARGO_WQE]		= RONIC_TRACE_WQE,
	[RONIC_CARGO_INDEX]		= RONIC_TRACE_INDEX,
	[RONIC_CARGO_SEND_SOURCE]	= RONIC_TRACE_SEND_SOURCE,
	[RONIC_CARGO_RECEIVE_WQE]	= RONIC_TRACE_RECEIVE_WQE,
};

/* After a failure nothing more is written, so the file stays cut off. */
static void fail(struct ronic_trace *trace, struct ronic_host *host)
{
	g_autofree char *message = NULL;

	if (trace->failed)
		return;
	trace->failed = true;
	message = g_strdup_printf("cannot write the trace %s: %s; it is incomplete",
				  trace->path, g_strerror(errno));
	host->warn(host, message);
}

static void put(struct ronic_trace *trace, struct ronic_host *host,
		const void *data, size_t len)
{
	if (!trace->failed && fwrite(data, len, 1, trace->file) != 1)
		fail(trace, host);
}

void ronic_trace_record(struct ronic_run *run, enum ronic_trace_event event)
{
	struct ronic_trace *trace = run->port->fabric->trace;
	struct ronic_host *host = run->port->host;
	bool issue = event == RONIC_TRACE_DIRECT || event == RONIC_TRACE_ISSUED;
	bool msix = run->cargo.kind == RONIC_CARGO_MSIX;
	struct ronic_trace_record record = {
		.event = event,
		.type = run->type,
		.cargo = cargo_codes[run->cargo.kind],
		.flags = run->flags,
		.enabled = run->enabled,
		.sent = run->sent,
		.arrived = run->arrived,
		.axi_id = run->axi_id,
		.requester = htole16(run->port->requester_id),
		.limit = htole16(run->limit),
		.queue = htole32(run->cargo.queue),
		.operation = htole32(run->cargo.operation),
		.time = htole64(host->now(host)),
	};
	u64 number = issue ? trace->tlps : run->number;
	u32 done = 0;

	run->number = number;
	do {
		u32 len = msix ? run->len : ronic_span(run->addr + done,
						       run->len - done, run->limit);

		record.length = htole16(len);
		record.offset = htole32(run->cargo.offset + done);
		record.number = htole64(number);
		record.address = htole64(run->addr + done);
		put(trace, host, &record, sizeof(record));
		number++;
		done += len;
	} while (done < run->len);
	if (issue)
		trace->tlps = number;
}

/* The trace ends with the fabric's last port. */
void ronic_trace_detach(struct ronic_port *port)
{
	struct ronic_trace *trace = port->fabric->trace;
	struct ronic_trace_record end = { .event = RONIC_TRACE_END };

	if (!trace || port->fabric->ports)
		return;
	end.number = htole64(trace->tlps);
	end.time = htole64(port->host->now(port->host));
	put(trace, port->host, &end, sizeof(end));
	if (fclose(trace->file))
		fail(trace, port->host);
	g_free(trace->path);
	g_free(trace);
	port->fabric->trace = NULL;
}

/* Empty the file, unless somebody else is recording in it. */
static bool claim(int fd)
{
	struct stat st;

	if (fstat(fd, &st))
		return false;
	if (!S_ISREG(st.st_mode))
		return true;
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return false;
	return !ftruncate(fd, 0);
}

static FILE *create(const char *path, GError **err)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	FILE *file = fd >= 0 && claim(fd) ? fdopen(fd, "w") : NULL;
	int error = errno;

	if (file)
		return file;
	if (fd >= 0)
		close(fd);
	g_set_error(err, G_FILE_ERROR, g_file_error_from_errno(error),
		    "cannot write the trace %s: %s", path,
		    error == EWOULDBLOCK ? "another fabric is recording in it" :
					   g_strerror(error));
	return NULL;
}

static bool join(struct ronic_trace *trace, const char *path, GError **err)
{
	struct stat ours, theirs;

	if (!fstat(fileno(trace->file), &ours) && !stat(path, &theirs) &&
	    ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino)
		return true;
	g_set_error(err, G_FILE_ERROR, G_FILE_ERROR_INVAL,
		    "cannot write the trace %s: NICs below one root port share a trace, which is %s",
		    path, trace->path);
	return false;
}

bool ronic_port_trace(struct ronic_port *port, const char *path, GError **err)
{
	struct ronic_trace_header header = {
		.version = htole32(RONIC_TRACE_VERSION),
		.record_size = htole32(sizeof(struct ronic_trace_record)),
	};
	struct ronic_trace *trace = port->fabric->trace;
	FILE *file;

	if (trace)
		return join(trace, path, err);
	file = create(path, err);
	if (!file)
		return false;

	/* No write may land in the trace that was not issued in it. */
	ronic_queue_drain(port->fabric, NULL);
	trace = g_new0(struct ronic_trace, 1);
	trace->file = file;
	trace->path = g_strdup(path);
	setvbuf(file, trace->buffer, _IOFBF, sizeof(trace->buffer));
	memcpy(header.magic, RONIC_TRACE_MAGIC, sizeof(header.magic));
	put(trace, port->host, &header, sizeof(header));
	if (fflush(file))
		fail(trace, port->host);
	port->fabric->trace = trace;
	return true;
}
