// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "tests/fuzz/guest.h"

#define NO_ANSWER	UINT32_MAX

static const u32 destroyers[] = {
	[PD] = RONIC_CMD_DESTROY_PD,
	[MR] = RONIC_CMD_DESTROY_MR,
	[CQ] = RONIC_CMD_DESTROY_CQ,
	[SRQ] = RONIC_CMD_DESTROY_SRQ,
	[QP] = RONIC_CMD_DESTROY_QP,
};

/* Once the answer is there, so is every write: the memory is the guest's again. */
static void note_destruction(const struct ronic_request *request)
{
	for (enum kind kind = PD; kind <= QP; kind++)
		if (request->opcode == destroyers[kind] && find_object(kind, request->id))
			find_object(kind, request->id)->live = false;
}

bool submit(const struct ronic_request *request, struct ronic_response *response)
{
	struct rig *rig = guest.rig;
	struct ronic_cmd *cmd = &rig->commands[rig->next_command % RONIC_CMD_SLOTS];
	u64 faults = ronic_port_stats(rig->nic->dma)->faults;

	if (guest.stuck)
		return false;
	cmd->request = *request;
	cmd->response.status = NO_ANSWER;
	guest.in_command = true;
	ronic_nic_reg_write(rig->nic, RONIC_REG_CMD_PRODUCER, ++rig->next_command, 4);
	audit();
	guest.in_command = false;

	if (ronic_nic_reg_read(rig->nic, RONIC_REG_CMD_CONSUMER, 4) != rig->next_command ||
	    ronic_port_stats(rig->nic->dma)->faults != faults ||
	    cmd->response.status == NO_ANSWER) {
		/* There is no telling what it did. */
		guest.stuck = true;
		guest.lied = true;
		return false;
	}
	if (response)
		*response = cmd->response;
	if (!cmd->response.status)
		note_destruction(request);
	return !cmd->response.status;
}

static bool is_in_ledger(u32 opcode)
{
	switch (opcode) {
	case RONIC_CMD_CREATE_EQ:
	case RONIC_CMD_CREATE_PD:
	case RONIC_CMD_CREATE_MR:
	case RONIC_CMD_MODIFY_MR:
	case RONIC_CMD_CREATE_CQ:
	case RONIC_CMD_RESIZE_CQ:
	case RONIC_CMD_CREATE_SRQ:
	case RONIC_CMD_RESIZE_SRQ:
	case RONIC_CMD_CREATE_QP:
		return true;
	default:
		return false;
	}
}

static bool submit_lie(const struct ronic_request *request, struct ronic_response *response)
{
	bool lied = guest.lied, done;

	guest.lied |= is_in_ledger(request->opcode);
	done = submit(request, response);
	if (!done && !guest.stuck)
		guest.lied = lied;
	return done;
}

bool submit_carelessly(struct ronic_request *request, size_t size,
		       struct ronic_response *response)
{
	return (scribble(request->raw, size) ? submit_lie : submit)(request, response);
}

/* Small numbers, which are likely to be valid, all over it. */
void raw_command(void)
{
	struct ronic_request request = { .opcode = mostly(pick(RONIC_NUM_CMDS)) };

	request.id = mostly(some(pick(QP + 1), ANY_CONTEXT)->id);
	for (u32 n = pick(16); n; n--) {
		u32 word = pick(24), value = mostly(pick(16));

		memcpy(request.raw + 4 * word, &value, sizeof(value));
	}
	if (rarely())
		memset(request.raw, any(1), sizeof(request.raw));
	submit_lie(&request, NULL);
}

void destroy_object(void)
{
	enum kind kind = ONE_OF(MR, MR, QP, QP, CQ, SRQ, PD);
	struct ronic_request request = { destroyers[kind] };

	request.id = mostly(some(kind, ANY_CONTEXT)->id);
	submit(&request, NULL);
}

void port_command(void)
{
	struct ronic_request request = {};

	request.opcode = ONE_OF(RONIC_CMD_SET_GID, RONIC_CMD_CLEAR_GID, RONIC_CMD_SET_PORT,
				RONIC_CMD_ATTACH_MCAST, RONIC_CMD_DETACH_MCAST);
	if (request.opcode == RONIC_CMD_SET_PORT) {
		memcpy(request.port.mac, guest.rig->mac, sizeof(request.port.mac));
		request.port.flags = pick(2);
		request.port.mtu = pick(RONIC_MTU_4096 + 2);
	} else if (request.opcode < RONIC_CMD_ATTACH_MCAST) {
		request.id = mostly(pick(RIG_GIDS + 1));
		request.gid = rig_gid(guest.rig, pick(RIG_GIDS));
	} else {
		request.id = some(QP, RIG_CONTEXT)->id;
		group_gid(request.gid.gid);
	}
	submit_carelessly(&request, sizeof(request.gid), NULL);
}

static void describe_setting(struct ronic_setting_text *text)
{
	const char *const *setting = some_setting();

	g_strlcpy(text->name, rarely() ? "trace" : setting[0], sizeof(text->name));
	g_strlcpy(text->value, setting[1], sizeof(text->value));
}

/* Those that neither give memory nor take it back. */
void small_command(void)
{
	static const struct {
		u32 opcode;
		enum kind of;
	} commands[] = {
		{ RONIC_CMD_QUERY_DEVICE, PD }, { RONIC_CMD_QUERY_COUNTERS, PD },
		{ RONIC_CMD_NEGOTIATE_CQ, PD }, { RONIC_CMD_MODERATE_CQ, CQ },
		{ RONIC_CMD_MODERATE_CQ, CQ }, { RONIC_CMD_QUERY_CQ, CQ },
		{ RONIC_CMD_ARM_SRQ, SRQ }, { RONIC_CMD_QUERY_SRQ, SRQ },
		{ RONIC_CMD_QUERY_QP, QP }, { RONIC_CMD_GET_SETTING, DRIVER },
		{ RONIC_CMD_SET_SETTING, DRIVER }, { RONIC_CMD_SET_OWNER, DRIVER },
	}, *command;
	struct ronic_request request = {};

	command = &PICK_FROM(commands);
	request.opcode = command->opcode;
	request.id = mostly(command->of == DRIVER ? pick(24) : some(command->of, ANY_CONTEXT)->id);
	switch (request.opcode) {
	case RONIC_CMD_NEGOTIATE_CQ:
		request.cq.requested = mostly(pick(256));
		break;
	case RONIC_CMD_MODERATE_CQ:
		request.moderation.count = pick(4);
		request.moderation.period = mostly(pick(256));
		break;
	case RONIC_CMD_ARM_SRQ:
		request.srq.limit = mostly(pick(8));
		break;
	case RONIC_CMD_SET_SETTING:
		describe_setting(&request.setting);
		break;
	case RONIC_CMD_SET_OWNER:
		memset(&request.owner, any(1), sizeof(request.owner));
		break;
	}
	submit_carelessly(&request, 64, NULL);
}

void access_register(void)
{
	struct rig *rig = guest.rig;
	u64 offset = mostly(4 * pick(9));
	u32 size = rarely() ? ONE_OF(1, 2, 8) : 4;
	u32 value = mostly(offset == RONIC_REG_CMD_PRODUCER ? rig->next_command + pick(6) :
							      pick(2));

	if (pick(2)) {
		ronic_nic_reg_read(rig->nic, offset, size);
		return;
	}
	/* The device may run old commands again, or whatever lies elsewhere. */
	if (offset >= RONIC_REG_CMD_BASE_LO && offset <= RONIC_REG_CMD_PRODUCER)
		guest.lied = true;
	guest.in_command = true;
	ronic_nic_reg_write(rig->nic, offset, value, size);
	audit();
	guest.in_command = false;
	if (offset == RONIC_REG_CMD_PRODUCER && size == 4)
		rig->next_command = value;
}
