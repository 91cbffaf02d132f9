# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Each C file or script here is a test for any guest with two NICs. Those in
# extended/ need a guest of their own, which a script in host/ boots.

CFLAGS += -O2 -g -pthread -Wall -I. -I.. $(KHDR_INCLUDES)
LDLIBS += -Wl,--as-needed -libverbs -lrdmacm

TEST_GEN_PROGS := $(basename $(sort $(wildcard *.c)))
TEST_GEN_PROGS_EXTENDED := $(basename $(wildcard extended/*.c))
TEST_PROGS := $(sort $(wildcard *.sh))
TEST_PROGS_EXTENDED := $(wildcard extended/*.sh)

LOCAL_HDRS := $(wildcard lib/*.h kmod/*.h)
EXTRA_CLEAN = $(LIB) $(LIB_OBJS)

include ../lib.mk

LIB := $(OUTPUT)/libtest.a
LIB_OBJS := $(patsubst %.c,$(OUTPUT)/%.o,$(wildcard lib/*.c))

$(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED): $(LIB)
$(TEST_GEN_PROGS_EXTENDED): | $(OUTPUT)/extended

$(LIB): $(LIB_OBJS)
	$(call msg,AR,,$@)
	$(Q)$(RM) $@ && $(AR) rcs $@ $^

$(LIB_OBJS): $(OUTPUT)/%.o: %.c $(LOCAL_HDRS) | $(OUTPUT)/lib
	$(call msg,CC,,$@)
	$(Q)$(COMPILE.c) $< -o $@

$(OUTPUT)/lib $(OUTPUT)/extended:
	$(Q)mkdir -p $@
