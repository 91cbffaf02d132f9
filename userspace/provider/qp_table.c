// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The table in which a poller finds the QP of a completion.
 */
#include "ronic.h"

void ronic_qp_table_init(struct ronic_qp_table *table)
{
	pthread_mutex_init(&table->mutex, NULL);
	pthread_cond_init(&table->removed, NULL);
}

void ronic_qp_table_destroy(struct ronic_qp_table *table)
{
	for (size_t i = 0; i < RONIC_QP_LEAVES; i++)
		free(table->leaves[i]);
	pthread_cond_destroy(&table->removed);
	pthread_mutex_destroy(&table->mutex);
}

int ronic_qp_table_add(struct ronic_qp_table *table, struct ronic_qp *qp)
{
	u32 qpn = qp->vqp.qp.qp_num;
	struct ronic_qp_leaf **leaf;
	int err = ENOMEM;

	if (qpn > RONIC_QPN_MASK)
		return EPROTO;
	leaf = &table->leaves[qpn >> RONIC_QP_LEAF_SHIFT];

	pthread_mutex_lock(&table->mutex);
	/* Whoever destroyed the number's last owner may still be cleaning CQs. */
	while (ronic_qp_table_find(table, qpn))
		pthread_cond_wait(&table->removed, &table->mutex);

	if (!*leaf)
		*leaf = calloc(1, sizeof(**leaf));
	if (*leaf) {
		(*leaf)->qps[qpn % RONIC_QP_LEAF_SIZE] = qp;
		(*leaf)->used++;
		err = 0;
	}
	pthread_mutex_unlock(&table->mutex);
	return err;
}

void ronic_qp_table_remove(struct ronic_qp_table *table, struct ronic_qp *qp)
{
	u32 qpn = qp->vqp.qp.qp_num;
	struct ronic_qp_leaf **leaf = &table->leaves[qpn >> RONIC_QP_LEAF_SHIFT];

	pthread_mutex_lock(&table->mutex);
	(*leaf)->qps[qpn % RONIC_QP_LEAF_SIZE] = NULL;
	if (!--(*leaf)->used) {
		free(*leaf);
		*leaf = NULL;
	}
	pthread_cond_broadcast(&table->removed);
	pthread_mutex_unlock(&table->mutex);
}
