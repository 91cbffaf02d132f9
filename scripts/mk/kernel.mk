# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What the kernel's own makefiles build: modules and kselftests.

KDIR := $(wildcard /usr/lib/modules/*/build)
KSTAGE := $(O)/kernel

# The driver's own symbol is the first in its Kconfig.
KSYMBOL = CONFIG_$(shell sed -n '/^config /{s///p;q}' driver/Kconfig)

# $(call kbuild,DIR,ARGS)
kbuild = $(call stage,$1,$(KSTAGE)/$1) && \
	$(MAKE) -C $(KDIR) M=$(CURDIR)/$(KSTAGE)/$1 $(KSYMBOL)=m W=1 \
		KCFLAGS='-Werror -I$(CURDIR)/driver' $2 modules 2>&1 | \
	sed -u -e '/^  BTF /d; /^Skipping BTF/d' -e 's|$(CURDIR)/$(KSTAGE)/||g'

$(GUEST)/ronic.ko: $(call tree,driver) $(RULES)
	+$(Q)$(call kbuild,driver)
	$(Q)install -Dm644 $(KSTAGE)/driver/ronic.ko $@
	$(Q)strip --strip-debug $@

driver: $(GUEST)/ronic.ko

.PHONY: sparse
sparse:
	+$(Q)$(call kbuild,driver,-s C=2 CF=-Wsparse-error)

$(KSTAGE)/kmod.stamp: $(call tree,selftests/kmod driver/abi) $(RULES)
	+$(Q)$(call kbuild,selftests/kmod)
	$(Q)install -Dm644 -t $(GUEST)/modules $(KSTAGE)/selftests/kmod/*.ko
	$(Q)touch $@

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

selftests: build/selftests/kselftest-list.txt $(KSTAGE)/kmod.stamp
