/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Capture files. NICs that name the same path share one.
 */
#ifndef RONIC_PCAP_H
#define RONIC_PCAP_H

#include "host.h"

struct ronic_pcap;

struct ronic_pcap *ronic_pcap_open(const char *path, GError **err);
void ronic_pcap_close(struct ronic_pcap *pcap, struct ronic_host *host);
void ronic_pcap_sent(struct ronic_pcap *pcap, const u8 *frame, u32 len);
/* Leaves out the frame just recorded, as it reaches another NIC of the file. */
void ronic_pcap_received(struct ronic_pcap *pcap, const u8 *frame, u32 len);

#endif /* RONIC_PCAP_H */
