// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Failed requests. Where the peer is on a NIC that shares the report file, its
 * side of the story is used too, so that one fault makes one report.
 */
#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>

#include "check/check.h"
#include "nic/device.h"
#include "nic/qp.h"

#define TEXT	160

static void report(struct ronic_qp *qp, const char *kind, const char *request,
		   bool fatal)
{
	struct ronic_nic *nic = qp->nic;
	struct ronic_report *made;
	char object[TEXT];

	snprintf(object, sizeof(object), "QP %u", ronic_qpn(qp));
	if (!ronic_cause_is_note(nic->blame.cause))
		ronic_guest_error(nic, "%s: %s", object, nic->blame.text);
	made = ronic_report(nic, qp->pd->context, kind, object, request);
	if (fatal && !qp->config.report)
		qp->config.report = made;
}

static void describe(char text[TEXT], const char *name, __le64 wr_id, u32 status)
{
	snprintf(text, TEXT, "%s with wr_id %#" PRIx64 "%s%s", name,
		 (u64)le64toh(wr_id), status ? ", which failed with " : "",
		 status ? ronic_status_name(status) : "");
}

void ronic_check_send(struct ronic_qp *qp, const struct ronic_wqe *wqe,
		      u32 status)
{
	const char *name = ronic_opcode_name(wqe->sqe.opcode);
	char request[TEXT];

	describe(request, name, wqe->sqe.wr_id, status);
	report(qp, name, request, status);
}

void ronic_check_receive(struct ronic_qp *qp, u32 message, u32 status)
{
	const char *name = ronic_message_name(message);
	char kind[TEXT], request[TEXT];

	if (qp->recv->held)
		describe(request, "RECV", qp->recv->rqe.wr_id, status);
	else if (ronic_qp_is_connected(qp))
		snprintf(request, sizeof(request), "%s from QP %u", name,
			 qp->config.dest_qpn);
	else
		snprintf(request, sizeof(request), "a datagram");
	/* A bad rkey is another bug than a bad lkey in such a request. */
	snprintf(kind, sizeof(kind), "incoming %s", name);
	report(qp, kind, request, status);
}

void ronic_check_qp(struct ronic_qp *qp)
{
	report(qp, "", NULL, true);
}

static struct ronic_nic *find_peer_nic(const struct ronic_qp *qp)
{
	const GPtrArray *nics;

	if (qp->route.way == RONIC_WAY_LOOPBACK)
		return qp->nic;
	nics = qp->nic->check ? qp->nic->check->reports->nics : NULL;
	for (guint i = 0; nics && i < nics->len; i++)
		if (ronic_gid_is_local(nics->pdata[i], qp->config.av.dgid))
			return nics->pdata[i];
	return NULL;
}

/* Add this failure to the report of what made the peer fail, if there is one. */
static bool follows_from(struct ronic_qp *qp, const struct ronic_wqe *wqe,
			 u32 status, const struct ronic_qp *peer)
{
	struct ronic_report *earlier = peer ? peer->config.report : NULL;
	const struct ronic_owner *owner;
	char request[TEXT];

	if (!earlier || peer->config.dest_qpn != ronic_qpn(qp))
		return false;
	qp->config.report = earlier;
	if (earlier->effect)
		return true;

	owner = &qp->nic->check->owners[qp->pd->context];
	describe(request, ronic_opcode_name(wqe->sqe.opcode), wqe->sqe.wr_id, status);
	earlier->effect = g_strdup_printf("QP %u of %s (pid %u) had posted %s",
					  ronic_qpn(qp), owner->process, owner->pid,
					  request);
	qp->nic->check->reports->unsaved = true;
	return true;
}

static const char *gid_text(const u8 gid[16], char text[INET6_ADDRSTRLEN])
{
	return inet_ntop(AF_INET6, gid, text, INET6_ADDRSTRLEN);
}

void ronic_check_refused(struct ronic_qp *qp, const struct ronic_wqe *wqe,
			 u32 status)
{
	struct ronic_nic *nic = qp->nic, *other = find_peer_nic(qp);
	const struct ronic_sqe_rdma *rdma = &wqe->sqe.rdma;
	u32 qpn = qp->config.dest_qpn;
	char gid[INET6_ADDRSTRLEN];

	gid_text(qp->config.av.dgid, gid);
	if (status == RONIC_WC_RNR_RETRY_EXC_ERR &&
	    (other ?: nic)->injector.struck & 1U << RONIC_FAULT_RNR)
		ronic_blame(nic, RONIC_CAUSE_INJECTED, "injected RNR NAKs used up rnr_retry");
	else if (status == RONIC_WC_RNR_RETRY_EXC_ERR)
		ronic_blame(nic, RONIC_CAUSE_NO_RECEIVE,
			    "QP %u at %s had no receive posted, and rnr_retry is %u",
			    qpn, gid, qp->config.rnr_retry);
	else if (other && follows_from(qp, wqe, status, ronic_table_get(&other->qps, qpn)))
		return;
	else if (wqe->message == RONIC_MSG_SEND)
		ronic_blame(nic, RONIC_CAUSE_REFUSED_BY_PEER,
			    "QP %u at %s could not receive %u bytes", qpn, gid,
			    wqe->length);
	else
		ronic_blame(nic, RONIC_CAUSE_REFUSED_BY_PEER,
			    "QP %u at %s refused %u bytes at %#" PRIx64 " with rkey %#x",
			    qpn, gid, wqe->length, (u64)le64toh(rdma->addr),
			    le32toh(rdma->key));
	ronic_check_send(qp, wqe, status);
}

/* Returns false if the peer looks right. */
static bool blame_peer(struct ronic_qp *qp, struct ronic_qp *peer)
{
	u32 psn = qp->requester.unacknowledged & RONIC_PSN_MASK;
	u32 qpn = qp->config.dest_qpn;
	struct ronic_nic *nic = qp->nic;
	char gid[INET6_ADDRSTRLEN], own[INET6_ADDRSTRLEN];

	if (!peer)
		return ronic_because(true, nic, NO_ANSWER,
				     "the peer, QP %u, does not exist", qpn);
	if (peer->type != RONIC_QP_RC)
		return ronic_because(true, nic, NO_ANSWER,
				     "the peer, QP %u, is not of type RC", qpn);
	if (!ronic_qp_receives(peer))
		return ronic_because(true, nic, NO_ANSWER,
				     "the peer, QP %u, is in state %s", qpn,
				     ronic_state_name(peer->state));
	if (peer->config.dest_qpn != ronic_qpn(qp))
		return ronic_because(true, nic, NO_ANSWER,
				     "the peer, QP %u, is connected to QP %u", qpn,
				     peer->config.dest_qpn);
	if (memcmp(peer->config.av.dgid, qp->route.sgid, sizeof(qp->route.sgid)))
		return ronic_because(true, nic, NO_ANSWER,
				     "the peer, QP %u, expects GID %s, and this QP sends from %s",
				     qpn, gid_text(peer->config.av.dgid, gid),
				     gid_text(qp->route.sgid, own));
	if (((peer->responder.expected - psn) & RONIC_PSN_MASK) >
	    qp->requester.never_sent - qp->requester.unacknowledged)
		return ronic_because(true, nic, NO_ANSWER,
				     "the peer, QP %u, expects PSN %#x, and this QP sent %#x",
				     qpn, peer->responder.expected, psn);
	return false;
}

static bool network_was_faulty(const struct ronic_nic *nic)
{
	return nic && (nic->settings.faults.link_down || nic->settings.faults.delay ||
		       (nic->injector.struck & RONIC_NETWORK_FAULTS));
}

static void blame_silence(struct ronic_qp *qp, struct ronic_nic *other)
{
	struct ronic_nic *nic = qp->nic;
	char gid[INET6_ADDRSTRLEN];

	if (network_was_faulty(nic) || network_was_faulty(other))
		ronic_blame(nic, RONIC_CAUSE_INJECTED,
			    "injected network faults used up retry_cnt");
	else if (!nic->link.up || qp->route.way == RONIC_WAY_NONE)
		ronic_blame(nic, RONIC_CAUSE_NO_ANSWER,
			    "the link is down, or GID index %u is gone",
			    qp->config.av.sgid_index);
	else
		ronic_blame(nic, RONIC_CAUSE_NO_ANSWER,
			    "QP %u at %s did not acknowledge PSN %#x, with timeout %u and retry_cnt %u",
			    qp->config.dest_qpn, gid_text(qp->config.av.dgid, gid),
			    qp->requester.unacknowledged & RONIC_PSN_MASK,
			    qp->config.timeout, qp->config.retry_count);
}

void ronic_check_unanswered(struct ronic_qp *qp, const struct ronic_wqe *wqe)
{
	struct ronic_nic *other = find_peer_nic(qp);
	struct ronic_qp *peer = NULL;

	if (other)
		peer = ronic_table_get(&other->qps, qp->config.dest_qpn);
	if (follows_from(qp, wqe, RONIC_WC_RETRY_EXC_ERR, peer))
		return;
	if (!other || !blame_peer(qp, peer))
		blame_silence(qp, other);
	ronic_check_send(qp, wqe, RONIC_WC_RETRY_EXC_ERR);
}
