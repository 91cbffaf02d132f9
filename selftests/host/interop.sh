#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# A quick cut of "make test-interop": a case or two of each program, in the
# profile that is hardest on it.

PROFILE=hostile exec selftests/interop/run.sh \
	rdma_core.{ucmatose_wire,udaddy,rdma_server}. \
	perftest.{send_bw_ud_cm,write_imm_bw_uc_both,cmp_swap_bw_rc_qps}. \
	middleware.{qperf_bw,libfabric_msg,ucx_rc_tag_bw,mpi_ud}. \
	storage.nfs_short. \
	check.{pingpong_{uc,ud,srq_events},rping_wire,nvme_short}.
