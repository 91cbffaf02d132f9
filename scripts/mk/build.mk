# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The build proper. It runs in the Debian tree, where the checkout is /ronic.
# Sources are found by wildcard: a new file needs no change here.

MAKEFLAGS += --no-builtin-rules --no-print-directory --output-sync=line
SHELL := bash
.SHELLFLAGS := -e -o pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:

O := build/obj
GUEST := build/guest
RULES := $(wildcard scripts/mk/*.mk)

# $(call cached,STEP): where scripts/setup left the result of STEP.
cached = $(patsubst ../tree%,%,$(shell readlink build/cache/$1))
SOURCES := $(call cached,sources)

# $(call objects,FLAVOUR,DIRS): an object for each C file in DIRS.
objects = $(patsubst %.c,$(O)/$1/%.o,$(sort $(wildcard $(2:=/*.c))))

# $(call inputs,FLAVOUR,DIRS): those objects and the directories themselves,
# so that removing a source links again too.
inputs = $(call objects,$1,$2) $(wildcard $(2:=/.))

# $(call tree,DIRS): every file and directory in DIRS.
tree = $(if $(wildcard $1),$(shell find $(wildcard $(1:=/.)) ! -name '.?*'))

ifeq ($(V),1)
Q :=
show = @mkdir -p $(@D)
else
Q := @
show = @mkdir -p $(@D); printf '  %-7s %s\n' $1 $(patsubst build/obj/%,%,$@)
endif

CC := gcc
CFLAGS := -std=gnu11 -O2 -g -pthread -D_GNU_SOURCE= -Wall -Wextra -Werror \
	-Wno-unused-parameter -Wmissing-prototypes -Wstrict-prototypes \
	-Wformat-security -ffile-prefix-map=/ronic=.

GLIB_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkgconf --cflags glib-2.0))
GLIB_LIBS := $(shell pkgconf --static --libs glib-2.0)

# $(call flavour,NAME): compile X.c into $(O)/NAME/X.o with $(NAME_CFLAGS).
define flavour
$(O)/$1/%.o: %.c $(RULES)
	$$(call show,CC)
	$(Q)$$(CC) $$($1_CFLAGS) -MMD -MP -c -o $$@ $$<
endef

# $(call link,FLAGS)
define link
$(call show,LD)
$(Q)$(CC) -o $@ $(filter %.o %.a,$^) $1
endef

# What runs on the host is static, since the host's libraries may be older
# than the tree's. The linker then warns of every name-service call in GLib
# and QEMU, although glibc has the "files" and "dns" services built in.
STATIC = -static-pie 2>&1 | \
	sed -e '/: in function /N' -e '/in statically linked applications/d' >&2

# $(call stage,SOURCE,DIR): mirror SOURCE in DIR with links, for a makefile
# that writes beside its sources.
stage = mkdir -p $2 && cp -rsf $(CURDIR)/$1/. $2 && find $2 -xtype l -delete

.PHONY: all qemu driver provider tools selftests unit
all: qemu driver provider tools selftests
	@:
qemu driver provider tools selftests unit:
	@:

include scripts/mk/device.mk scripts/mk/qemu.mk scripts/mk/kernel.mk scripts/mk/user.mk
include scripts/mk/fuzz.mk scripts/mk/man.mk
-include $(shell find $(O)/{core,glue-*,unit,provider,user} -name '*.d' 2>/dev/null)
