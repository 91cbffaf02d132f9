// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <inttypes.h>

#include "nic/device.h"
#include "nic/qp.h"

bool ronic_strikes(struct ronic_nic *nic, enum ronic_fault fault)
{
	const struct ronic_trigger *when = &nic->settings.faults.when[fault];
	struct ronic_injector *injector = &nic->injector;
	const u8 *mac = nic->link.permanent_mac;
	u64 chance, stream;

	if (!(nic->settings.faults.active & 1U << fault))
		return false;

	/* Two NICs with one seed should not fail in step. */
	stream = ronic_choose(nic->settings.fabric.seed,
			      mac[4] << 16 | mac[5] << 8 | fault);
	chance = ++injector->chances[fault];
	injector->choice = ronic_choose(stream, chance);
	if (chance != when->nth && !ronic_happens(injector->choice, when->rate))
		return false;

	injector->struck |= 1U << fault;
	ronic_count(nic, RONIC_CNT_FAULTS_INJECTED);
	return true;
}

static bool strikes_request(struct ronic_nic *nic, enum ronic_fault fault,
			    const char *format)
{
	if (!ronic_strikes(nic, fault))
		return false;
	ronic_blame(nic, RONIC_CAUSE_INJECTED, "%s was injected at request %" PRIu64,
		    format, nic->injector.chances[fault]);
	nic->blame.format = format;
	return true;
}

void ronic_inject_request(struct ronic_qp *qp, struct ronic_wqe *wqe)
{
	struct ronic_nic *nic = qp->nic;

	if (qp->type == RONIC_QP_GSI || qp->type == RONIC_QP_ETHERNET)
		return;

	if (strikes_request(nic, RONIC_FAULT_ERROR, "an error completion"))
		ronic_wqe_fail(qp, wqe, nic->settings.faults.status ?:
					RONIC_WC_RETRY_EXC_ERR);
	if (strikes_request(nic, RONIC_FAULT_QP_FATAL, "a fatal error of the QP")) {
		ronic_check_qp(qp);
		ronic_qp_fatal(qp);
	}
	if (strikes_request(nic, RONIC_FAULT_CQ_FATAL, "a fatal error of the CQ"))
		ronic_cq_fail(qp->send_cq.cq);
	if (strikes_request(nic, RONIC_FAULT_BOUNCE, "a bounce of the port")) {
		ronic_check_send(qp, wqe, 0);
		ronic_link_bounce(nic);
	}
	if (strikes_request(nic, RONIC_FAULT_DEVICE_FATAL, "a fatal error of the device")) {
		ronic_check_qp(qp);
		ronic_qp_error(qp);
		ronic_engine_halt(&nic->engine);
	}
}

/*
 * A driver cannot do without the commands that stop something, and a test needs its
 * settings and counters.
 */
static bool may_fail(const struct ronic_request *request)
{
	switch (le32toh(request->opcode)) {
	case RONIC_CMD_MODIFY_QP:
		return !(le32toh(request->qp_attr.mask) & RONIC_QP_ATTR_STATE) ||
		       (request->qp_attr.state != RONIC_QPS_RESET &&
			request->qp_attr.state != RONIC_QPS_ERR);
	case RONIC_CMD_QUERY_COUNTERS:
	case RONIC_CMD_CLEAR_GID:
	case RONIC_CMD_DESTROY_PD:
	case RONIC_CMD_DESTROY_MR:
	case RONIC_CMD_DESTROY_CQ:
	case RONIC_CMD_DESTROY_SRQ:
	case RONIC_CMD_DESTROY_QP:
	case RONIC_CMD_DETACH_MCAST:
	case RONIC_CMD_GET_SETTING:
	case RONIC_CMD_SET_SETTING:
		return false;
	default:
		return true;
	}
}

bool ronic_inject_command(struct ronic_nic *nic,
			  const struct ronic_request *request)
{
	enum ronic_fault fault = nic->injector.in_use ? RONIC_FAULT_COMMAND :
							RONIC_FAULT_PROBE;

	if (!may_fail(request) || !ronic_strikes(nic, fault))
		return false;
	ronic_blame(nic, RONIC_CAUSE_INJECTED, "command %" PRIu64 " was made to fail",
		    nic->injector.chances[fault]);
	ronic_report(nic, RONIC_KERNEL_CONTEXT, "", "the command queue", NULL);
	return true;
}

u32 ronic_inject_version(const struct ronic_nic *nic)
{
	u64 fault = nic->settings.faults.version;

	return RONIC_HW_VERSION + (fault == RONIC_VERSION_NEWER) -
	       (fault == RONIC_VERSION_OLDER);
}
