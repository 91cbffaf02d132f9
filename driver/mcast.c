// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Multicast groups.
 */
#include "verbs.h"

static int ronic_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	return ronic_cmd_attach_mcast(to_ronic_dev(ibqp->device), ibqp->qp_num,
				      gid->raw);
}

/*
 * The core never destroys a QP that it believes to be attached, so this must not
 * fail. The device may be dead; or the QP has left already, because the core
 * counts a group once for each LID, and RoCE has none.
 */
static int ronic_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	ronic_cmd_detach_mcast(to_ronic_dev(ibqp->device), ibqp->qp_num,
			       gid->raw);
	return 0;
}

const struct ib_device_ops ronic_mcast_ops = {
	.attach_mcast = ronic_attach_mcast,
	.detach_mcast = ronic_detach_mcast,
};
