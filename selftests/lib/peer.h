/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * For tests that run in several guests at once, and keep in step over TCP.
 */
#ifndef RONIC_SELFTESTS_PEER_H
#define RONIC_SELFTESTS_PEER_H

#include "lib.h"

int guest_rank(void);
int guest_count(void);

/*
 * A connection to the same test in another guest. If that fails, whatever waits
 * for it here fails too. With several peers, connect in the order of their ranks.
 */
int peer_connect(int rank);
void peer_exchange(int peer, const void *out, void *in, size_t len);
/* Returns once the peer has come as far. */
void peer_meet(int peer);
/* Connects an end to the peer's, and returns when both are ready to receive. */
void peer_connect_end(int peer, struct end *end);
/* Trades a buffer for the peer's. */
struct buf peer_buf(int peer, struct buf own);

#endif /* RONIC_SELFTESTS_PEER_H */
