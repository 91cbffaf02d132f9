/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ronic

#if !defined(RONIC_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define RONIC_TRACE_H

#include <linux/tracepoint.h>

#include "ronic.h"

/* Opcodes, events and statuses are the numbers that abi/ defines. */

TRACE_EVENT(ronic_cmd,
	    TP_PROTO(const struct ronic_dev *dev, u32 opcode, u32 id, int err),
	    TP_ARGS(dev, opcode, id, err),
	    TP_STRUCT__entry(__field(int, dev)
			     __field(u32, opcode)
			     __field(u32, id)
			     __field(int, err)),
	    TP_fast_assign(__entry->dev = dev->id;
			   __entry->opcode = opcode;
			   __entry->id = id;
			   __entry->err = err;),
	    TP_printk("ronic%d opcode=%u id=%#x err=%d", __entry->dev,
		      __entry->opcode, __entry->id, __entry->err)
);

TRACE_EVENT(ronic_event,
	    TP_PROTO(const struct ronic_dev *dev, u32 vector, u32 event, u32 id),
	    TP_ARGS(dev, vector, event, id),
	    TP_STRUCT__entry(__field(int, dev)
			     __field(u32, vector)
			     __field(u32, event)
			     __field(u32, id)),
	    TP_fast_assign(__entry->dev = dev->id;
			   __entry->vector = vector;
			   __entry->event = event;
			   __entry->id = id;),
	    TP_printk("ronic%d vector=%u event=%u id=%#x", __entry->dev,
		      __entry->vector, __entry->event, __entry->id)
);

TRACE_EVENT(ronic_post_send,
	    TP_PROTO(const struct ronic_dev *dev, u32 qpn, u32 position,
		     const struct ronic_sqe *sqe),
	    TP_ARGS(dev, qpn, position, sqe),
	    TP_STRUCT__entry(__field(int, dev)
			     __field(u32, qpn)
			     __field(u32, position)
			     __field(u8, opcode)
			     __field(u8, flags)),
	    TP_fast_assign(__entry->dev = dev->id;
			   __entry->qpn = qpn;
			   __entry->position = position;
			   __entry->opcode = sqe->opcode;
			   __entry->flags = sqe->flags;),
	    TP_printk("ronic%d qpn=%#x wqe=%#x opcode=%u flags=%#x",
		      __entry->dev, __entry->qpn, __entry->position,
		      __entry->opcode, __entry->flags)
);

TRACE_EVENT(ronic_poll,
	    TP_PROTO(const struct ronic_dev *dev, u32 cqn,
		     const struct ronic_cqe *cqe),
	    TP_ARGS(dev, cqn, cqe),
	    TP_STRUCT__entry(__field(int, dev)
			     __field(u32, cqn)
			     __field(u32, qpn)
			     __field(u32, wqe)
			     __field(u32, byte_len)
			     __field(u8, opcode)
			     __field(u8, status)),
	    TP_fast_assign(__entry->dev = dev->id;
			   __entry->cqn = cqn;
			   __entry->qpn = le32_to_cpu(cqe->qpn);
			   __entry->wqe = le32_to_cpu(cqe->wqe);
			   __entry->byte_len = le32_to_cpu(cqe->byte_len);
			   __entry->opcode = cqe->opcode;
			   __entry->status = cqe->status;),
	    TP_printk("ronic%d cqn=%#x qpn=%#x wqe=%#x opcode=%u status=%u len=%u",
		      __entry->dev, __entry->cqn, __entry->qpn, __entry->wqe,
		      __entry->opcode, __entry->status, __entry->byte_len)
);

#endif /* RONIC_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
