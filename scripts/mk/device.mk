# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The device's core: for QEMU, and on its own for the unit tests.

CORE := $(addprefix qemu-device/,nic transport fabric check)
CORE_INCLUDES := -Iqemu-device -Idriver
CORE_LIBS := -ldeflate $(GLIB_LIBS) -lm

core_CFLAGS := $(CFLAGS) $(CORE_INCLUDES) $(GLIB_CFLAGS) -O3 -flto
$(eval $(call flavour,core))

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
