# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Tells compat.h what this kernel's RDMA core has. Distributions backport it
# piecemeal, so a version number would say little.

# $(call ronic-have,MACRO,HEADER,IDENTIFIER)
ronic-have = $(if $(shell grep -lw $3 $(srctree)/include/rdma/$2),-DRONIC_HAVE_$1)

ronic-features := $(call ronic-have,DMAH,ib_verbs.h,ib_dmah)
ronic-features += $(call ronic-have,PORT_EVENTS,ib_verbs.h,report_port_event)
ronic-features += $(call ronic-have,RESIZE_USER_CQ,ib_verbs.h,resize_user_cq)
ronic-features += $(call ronic-have,UMEM_GET_VA,ib_umem.h,ib_umem_get_va)

ccflags-y += $(ronic-features)
