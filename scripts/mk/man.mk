# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Manual pages, each from a page of docs/ and a program's --help.

# $(call man_page,NAME,PAGE PROGRAM,PURPOSE)
define man_page
build/man/$1.1: $2 VERSION scripts/man-page.sh $(RULES)
	$$(call show,GEN)
	$(Q)scripts/man-page.sh $1 '$(strip $3)' $2 >$$@

all: build/man/$1.1
endef

$(eval $(call man_page,ronic-vm,docs/ronic-vm.md build/ronic-vm, \
	run a command in a guest that has an emulated RDMA NIC))
$(eval $(call man_page,ronic-trace,docs/trace.md build/ronic-trace, \
	check and show a trace of PCIe transactions))
$(eval $(call man_page,ronic-ctl,docs/settings.md $(GUEST)/bin/ronic-ctl, \
	read and change the settings of ronic NICs))
$(eval $(call man_page,ronic-qemu,docs/settings.md, \
	QEMU with the ronic RDMA NIC))
