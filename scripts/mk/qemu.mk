# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# QEMU: stock objects from the cache, with the core and the glue linked in.
# The default one goes in build/, and any other in build/qemu-$(QEMU)/.

QEMU := 10.0
QEMU_DIR := build$(addprefix /qemu-,$(filter-out 10.0,$(QEMU)))
QEMU_STOCK := $(call cached,qemu-$(QEMU))
QEMU_SOURCE := $(call cached,qemu-source-$(QEMU:sanitized=10.0))/qemu

ifeq ($(QEMU),sanitized)
# The sanitizers cannot be linked statically, so on the host this QEMU takes
# the tree's loader and libraries. build/checkout holds the host's path to it.
QEMU_CORE := $(call inputs,unit,$(CORE)) build/checkout
QEMU_LDFLAGS = $(SANITIZE) -Xlinker --disable-new-dtags \
	-Xlinker -rpath='$$ORIGIN/../tree$(TREE_LIBS)' -Xlinker \
	--dynamic-linker="$$(<build/checkout)/build/tree$(TREE_LIBS)/ld-linux-x86-64.so.2"
TREE_LIBS := /usr/lib/x86_64-linux-gnu
else
QEMU_CORE := $(call inputs,core,$(CORE))
QEMU_LDFLAGS := -O3 -g -flto=auto -z relro -z now $(STATIC)
endif

GLUE := glue-$(QEMU)
$(GLUE)_CFLAGS = $(file <$(QEMU_STOCK)/cflags) -g -Werror \
	-ffile-prefix-map=/ronic=. -iquote $(QEMU_STOCK)/include \
	-iquote $(O)/$(GLUE) $(CORE_INCLUDES)
$(eval $(call flavour,$(GLUE)))

# The glue includes "trace.h", as any QEMU device does.
TRACE := $(O)/$(GLUE)/trace-hw_ronic

$(TRACE).h $(TRACE).c: qemu-device/qemu/trace-events
	$(call show,GEN)
	$(Q)python3 $(QEMU_SOURCE)/scripts/tracetool.py --backend=log \
		--group=hw_ronic --format=$(subst .,,$(suffix $@)) $< $@

$(O)/$(GLUE)/trace.h:
	$(call show,GEN)
	$(Q)echo '#include "$(notdir $(TRACE)).h"' >$@

GLUE_INPUTS := $(call inputs,$(GLUE),qemu-device/qemu) $(O)/$(GLUE)/$(TRACE).o
$(filter %.o,$(GLUE_INPUTS)): | $(TRACE).h $(O)/$(GLUE)/trace.h

$(QEMU_DIR)/qemu-system-x86_64: $(GLUE_INPUTS) $(QEMU_CORE) \
		$(QEMU_STOCK)/stock.o $(QEMU_STOCK)/libqemuutil.a $(RULES)
	$(call link,-lz $(CORE_LIBS) $(QEMU_LDFLAGS))

# QEMU looks for its firmware in a bundle beside the executable.
FIRMWARE := $(addprefix $(QEMU_DIR)/qemu-bundle/usr/local/share/qemu/, \
	bios-256k.bin kvmvapic.bin linuxboot_dma.bin pvh.bin)

$(FIRMWARE): $$(wildcard /usr/share/seabios/$$(@F) /usr/share/qemu/$$(@F))
	$(Q)install -Dm644 $< $@

qemu: $(QEMU_DIR)/qemu-system-x86_64 $(FIRMWARE)
