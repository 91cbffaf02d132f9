// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* A guest's output, as it is or in whole lines that start with its name. */
#include "vm.h"

/* A longer line is broken. */
#define MAX_LINE (1024 * 1024)

struct output {
	int fd;
	const char *tag;
	GString *pending;	/* tagged lines; the last may be unfinished */
};

/* Standard output and error may be one file, so one lock serves both. */
static GMutex lock;

struct output *output_new(int fd, const char *tag)
{
	struct output *output = g_new(struct output, 1);

	*output = (struct output){ fd, tag, g_string_new(NULL) };
	return output;
}

static bool write_pending(struct output *output, size_t len)
{
	bool written;

	g_mutex_lock(&lock);
	written = write_all(output->fd, output->pending->str, len);
	g_mutex_unlock(&lock);
	g_string_erase(output->pending, 0, len);
	return written;
}

/* Ends an unfinished line. */
bool output_flush(struct output *output)
{
	if (!output->pending->len)
		return true;

	g_string_append_c(output->pending, '\n');
	return write_pending(output, output->pending->len);
}

bool output_write(struct output *output, const char *data, size_t len)
{
	GString *pending = output->pending;
	size_t finished = 0;

	if (!output->tag)
		return write_all(output->fd, data, len);

	while (len) {
		const char *newline = memchr(data, '\n', len);
		size_t n = newline ? (size_t)(newline - data) + 1 : len;

		if (pending->len == finished)
			g_string_append(pending, output->tag);
		g_string_append_len(pending, data, n);
		if (newline)
			finished = pending->len;
		data += n;
		len -= n;
	}

	if (finished && !write_pending(output, finished))
		return false;
	return pending->len < MAX_LINE || output_flush(output);
}
