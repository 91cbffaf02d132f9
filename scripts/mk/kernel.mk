# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What the kernel's own makefiles build: modules and kselftests.

# For the tree's own kernel. scripts/guest-kernel serves the others.
modules = scripts/guest/modules.sh external /usr/lib/modules/*/{source,build} \
	$(O)/kernel $(GUEST) W=1 KCFLAGS=-Werror

$(GUEST)/ronic.ko: $(call tree,driver selftests/kmod) Kbuild \
		scripts/guest/modules.sh $(RULES)
	+$(Q)$(modules)

driver: $(GUEST)/ronic.ko

.PHONY: sparse
sparse:
	+$(Q)$(modules) -s C=2 CF=-Wsparse-error

$(GUEST)/modules/siw.ko: $(call cached,siw)/siw.ko
	$(Q)install -Dm644 $< $@

all: $(GUEST)/modules/siw.ko

# selftests/ is built where it would be in a kernel tree, as the collection
# "ronic", and installed as the kernel's "make install" lays it out. lib.mk
# knows nothing of included headers, so a change to one rebuilds every test.

KSELFTEST := $(O)/kselftest/tools/testing/selftests

$(KSELFTEST)/lib.mk:
	$(Q)mkdir -p $(O)/kselftest
	$(Q)cp -r $(SOURCES)/linux/tools $(O)/kselftest

kselftest = $(MAKE) $(if $(Q),-s) -C $(KSELFTEST)/ronic \
	OUTPUT=$(CURDIR)/$(KSELFTEST)/ronic \
	USERCFLAGS='-Werror -I$(CURDIR)/driver'

build/selftests/kselftest-list.txt: $(call tree,selftests driver/abi driver/ring) \
		$(KSELFTEST)/lib.mk $(RULES)
	$(Q)$(call stage,selftests,$(KSELFTEST)/ronic)
	+$(Q)$(kselftest) $(if $(filter %.h %.mk %/Makefile,$?),--always-make) all
	$(Q)rm -rf $(@D) && mkdir -p $(@D)
	+$(Q)$(kselftest) -s install INSTALL_PATH=$(CURDIR)/$(@D)/ronic
	$(Q)cp -r $(KSELFTEST)/kselftest $(KSELFTEST)/run_kselftest.sh $(@D)
	+$(Q)$(kselftest) -s emit_tests COLLECTION=ronic >$@

selftests: build/selftests/kselftest-list.txt $(GUEST)/ronic.ko
