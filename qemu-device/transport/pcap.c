// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <errno.h>
#include <stdio.h>

#include "transport/pcap.h"

#define PCAP_MAGIC		0xa1b2c3d4	/* host order, microseconds */
#define LINKTYPE_ETHERNET	1

struct ronic_pcap {
	FILE *file;
	char *path;
	unsigned int users;
	int error;
	GByteArray *last;
};

static GData *open_files;

static void append(struct ronic_pcap *pcap, const void *data, size_t len)
{
	if (!pcap->error && fwrite(data, 1, len, pcap->file) != len)
		pcap->error = errno;
}

struct ronic_pcap *ronic_pcap_open(const char *path, GError **err)
{
	static const struct {
		u32 magic;
		u16 major, minor;
		u32 reserved[2], snap_length, link_type;
	} header = { PCAP_MAGIC, 2, 4, {}, UINT16_MAX, LINKTYPE_ETHERNET };
	struct ronic_pcap *pcap = g_datalist_get_data(&open_files, path);
	FILE *file;

	if (pcap) {
		pcap->users++;
		return pcap;
	}
	file = fopen(path, "we");
	if (!file) {
		g_set_error(err, G_FILE_ERROR, g_file_error_from_errno(errno),
			    "pcap: cannot write '%s': %s", path,
			    g_strerror(errno));
		return NULL;
	}
	pcap = g_new(struct ronic_pcap, 1);
	*pcap = (struct ronic_pcap){
		.file = file,
		.path = g_strdup(path),
		.users = 1,
		.last = g_byte_array_new(),
	};
	g_datalist_set_data(&open_files, path, pcap);
	append(pcap, &header, sizeof(header));
	return pcap;
}

void ronic_pcap_close(struct ronic_pcap *pcap, struct ronic_host *host)
{
	g_autofree char *message = NULL;

	if (--pcap->users)
		return;
	if (fclose(pcap->file) && !pcap->error)
		pcap->error = errno;
	if (pcap->error) {
		message = g_strdup_printf("pcap: '%s' is incomplete: %s",
					  pcap->path, g_strerror(pcap->error));
		host->warn(host, message);
	}
	g_datalist_remove_data(&open_files, pcap->path);
	g_byte_array_unref(pcap->last);
	g_free(pcap->path);
	g_free(pcap);
}

void ronic_pcap_sent(struct ronic_pcap *pcap, const u8 *frame, u32 len)
{
	s64 now = g_get_real_time();
	u32 record[] = { now / G_USEC_PER_SEC, now % G_USEC_PER_SEC, len, len };

	append(pcap, record, sizeof(record));
	append(pcap, frame, len);
	if (pcap->users > 1)
		g_byte_array_append(g_byte_array_set_size(pcap->last, 0), frame,
				    len);
}

void ronic_pcap_received(struct ronic_pcap *pcap, const u8 *frame, u32 len)
{
	if (pcap->users == 1 || pcap->last->len != len ||
	    memcmp(pcap->last->data, frame, len))
		ronic_pcap_sent(pcap, frame, len);
}
