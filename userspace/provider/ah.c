// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Address handles. The kernel resolves the address, and each datagram's work
 * request carries a copy of the result.
 */
#include "ronic.h"

static struct ibv_ah *ronic_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct {
		struct ib_uverbs_create_ah_resp core;
		struct ronic_ib_create_ah_resp drv;
	} resp = {};
	struct ronic_ah *ah = calloc(1, sizeof(*ah));
	int err;

	if (!ah)
		return NULL;

	err = ibv_cmd_create_ah(pd, &ah->ibah, attr, &resp.core, sizeof(resp));
	if (err)
		return ronic_free_and_fail(ah, err);

	memcpy(&ah->av, resp.drv.av, sizeof(ah->av));
	return &ah->ibah;
}

static int ronic_destroy_ah(struct ibv_ah *ah)
{
	int err = ibv_cmd_destroy_ah(ah);

	if (!err)
		free(to_rah(ah));
	return err;
}

const struct verbs_context_ops ronic_ah_ops = {
	.create_ah = ronic_create_ah,
	.destroy_ah = ronic_destroy_ah,
};
