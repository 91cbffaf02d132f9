# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# The fuzzers, and builds of them and of the unit tests that count lines. Both
# take clang.

CLANG := $(call cached,clang)
$(O)/fuzz/% build/fuzz/% $(O)/coverage/% build/coverage/%: \
	private CC := LD_LIBRARY_PATH=$(CLANG)/lib $(CLANG)/bin/clang

# A program for each fuzz_*.c; the other files there are shared.
FUZZ_DIR := qemu-device/tests/fuzz
FUZZERS := $(patsubst $(FUZZ_DIR)/fuzz_%.c,%,$(wildcard $(FUZZ_DIR)/fuzz_*.c))
FUZZ_SHARED := $(filter-out $(FUZZ_DIR)/fuzz_% %/main.c,$(wildcard \
	$(addsuffix /*.c,$(CORE) $(FUZZ_DIR) userspace/tools/ronic-trace) \
	qemu-device/tests/*rig*.c))
FUZZ_LIBS := -fsanitize=fuzzer -L$(wildcard $(CLANG)/usr/lib/gcc/*/*) -ljansson $(CORE_LIBS)

CLANG_CFLAGS := $(CFLAGS) $(CORE_INCLUDES) -Iuserspace/tools $(GLIB_CFLAGS) -O1 \
	-Wno-missing-field-initializers

# Comparisons and the depth of the stack would let addresses steer a seeded run.
fuzz_CFLAGS := $(CLANG_CFLAGS) $(SANITIZE) -fno-omit-frame-pointer \
	-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth
$(eval $(call flavour,fuzz))

coverage_CFLAGS := $(CLANG_CFLAGS) -fprofile-instr-generate -fcoverage-mapping
$(eval $(call flavour,coverage))

$(O)/fuzz/libcore.a $(O)/coverage/libcore.a: $(O)/%/libcore.a: \
		$$(addprefix $(O)/$$*/,$(FUZZ_SHARED:.c=.o))
	$(Q)rm -f $@ && ar qcsT $@ $^

$(FUZZERS:%=build/fuzz/%): build/fuzz/%: $(O)/fuzz/$(FUZZ_DIR)/fuzz_%.o \
		$(O)/fuzz/libcore.a
	$(call link,$(SANITIZE) $(FUZZ_LIBS))

build/coverage/fuzz_%: $(O)/coverage/$(FUZZ_DIR)/fuzz_%.o $(O)/coverage/libcore.a
	$(call link,-fprofile-instr-generate $(FUZZ_LIBS))

# Some tests ask ASan's allocator how much is in use.
build/coverage/test_%: $(O)/coverage/qemu-device/tests/test_%.o $(O)/coverage/libcore.a
	$(call link,-fprofile-instr-generate -fsanitize=address $(CORE_LIBS))

.PHONY: fuzzers coverage
fuzzers: $(FUZZERS:%=build/fuzz/%)
	@:
coverage: $(FUZZERS:%=build/coverage/fuzz_%) build/ronic-trace \
		$(UNIT_MAINS:$(UNIT_DIR)/%.o=build/coverage/%)
	@:

-include $(shell find $(O)/{fuzz,coverage} -name '*.d' 2>/dev/null)
