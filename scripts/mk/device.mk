# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The device: in QEMU, and on its own for the unit tests.

CORE := $(addprefix qemu-device/,nic transport fabric check)
CORE_INCLUDES := -Iqemu-device -Idriver
CORE_LIBS := -ldeflate $(GLIB_LIBS) -lm

core_CFLAGS := $(CFLAGS) $(CORE_INCLUDES) $(GLIB_CFLAGS) -O3 -flto
$(eval $(call flavour,core))

# QEMU: stock objects from the cache, with the core and the glue linked in.

QEMU := $(call cached,qemu-10.0)

glue_CFLAGS = $(file <$(QEMU)/cflags) -g -Werror -ffile-prefix-map=/ronic=. \
	-iquote $(QEMU)/include -iquote $(O)/trace $(CORE_INCLUDES)
$(eval $(call flavour,glue))

# The glue includes "trace.h", as any QEMU device does.
TRACE_EVENTS := qemu-device/qemu/trace-events
TRACE := $(O)/trace/trace-hw_ronic

$(TRACE).h $(TRACE).c: $(TRACE_EVENTS)
	$(call show,GEN)
	$(Q)python3 $(call cached,qemu-source-10.0)/qemu/scripts/tracetool.py \
		--backend=log --group=hw_ronic --format=$(subst .,,$(suffix $@)) $< $@

$(O)/trace/trace.h:
	$(call show,GEN)
	$(Q)echo '#include "$(notdir $(TRACE)).h"' >$@

GLUE := $(call inputs,glue,qemu-device/qemu) $(O)/glue/$(TRACE).o
$(filter %.o,$(GLUE)): | $(TRACE).h $(O)/trace/trace.h

build/qemu-system-x86_64: $(GLUE) $(call inputs,core,$(CORE)) \
		$(QEMU)/stock.o $(QEMU)/libqemuutil.a $(RULES)
	$(call link,-O3 -g -flto=auto -z relro -z now -lz $(CORE_LIBS) $(STATIC))

# QEMU looks for its firmware in a bundle beside the executable.
FIRMWARE := $(addprefix build/qemu-bundle/usr/local/share/qemu/, \
	bios-256k.bin kvmvapic.bin linuxboot_dma.bin pvh.bin)

$(FIRMWARE): $$(wildcard /usr/share/seabios/$$(@F) /usr/share/qemu/$$(@F))
	$(Q)install -Dm644 $< $@

qemu: build/qemu-system-x86_64 $(FIRMWARE)

# Unit tests: a program for each test_*.c; the other files there are shared.

SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
unit_CFLAGS := $(CFLAGS) $(CORE_INCLUDES) $(GLIB_CFLAGS) -O1 $(SANITIZE) \
	-fno-omit-frame-pointer
$(eval $(call flavour,unit))

UNIT_DIR := $(O)/unit/qemu-device/tests
UNIT_INPUTS := $(call inputs,unit,$(CORE) qemu-device/tests)
UNIT_MAINS := $(filter $(UNIT_DIR)/test_%.o,$(UNIT_INPUTS))

# An archive, so that a test takes only the parts that it uses.
$(O)/unit/libcore.a: $(filter-out $(UNIT_MAINS),$(UNIT_INPUTS))
	$(Q)mkdir -p $(@D) && rm -f $@ && ar qcsT $@ $(filter %.o,$^)

build/unit/%: $(UNIT_DIR)/%.o $(O)/unit/libcore.a
	$(call link,$(SANITIZE) $(CORE_LIBS))

unit: $(UNIT_MAINS:$(UNIT_DIR)/%.o=build/unit/%)

build/unit/test_fabric_trace: | build/ronic-trace
