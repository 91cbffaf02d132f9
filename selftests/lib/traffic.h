/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Traffic to disrupt: a process for each way in which a program can wait for a
 * NIC. None has a time-out, or looks for trouble anywhere but in its own way.
 */
#ifndef RONIC_SELFTESTS_TRAFFIC_H
#define RONIC_SELFTESTS_TRAFFIC_H

#include "lib.h"

/* Returns once all of it flows. Those kinds that cross the wire go to @peer. */
void traffic_start(const char *nic, const char *peer);
/* Fails the test unless every process makes more progress, with no error. */
void traffic_must_flow(void);
/* Fails the test unless every process comes out of its wait with an error. */
void traffic_must_fail(void);
void traffic_kill(void);

#endif /* RONIC_SELFTESTS_TRAFFIC_H */
