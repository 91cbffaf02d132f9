# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What runs on the host. Compiling happens in a Debian 13 tree, by the rules
# in scripts/mk/. See docs/building.md.

MAKEFLAGS += --no-builtin-rules --no-print-directory
# One goal at a time; each runs JOBS compilers.
.NOTPARALLEL:

JOBS ?= $(shell nproc)

# These reach the scripts through the environment, where they stay text.
export B RUNS T PROFILE SEED QEMU KERNEL IOMMU FILES
export F DURATION MINUTES
export PREFIX DESTDIR RONIC_CACHE RONIC_MIRROR RONIC_KEYRING

compile = scripts/in-tree make -f scripts/mk/build.mk -j$(JOBS) V=$(V)

.PHONY: all qemu driver provider tools selftests unit fuzzers
.PHONY: demo test soak bench fuzz coverage lint clean distclean help
.PHONY: deb install built uninstall

all:
	@scripts/setup qemu@10.0 rdma-core siw
	@$(compile) all
	@scripts/guest-image build
	@scripts/guest-kernel 6.12 >/dev/null
	@touch build/finished

# The cached step that each part needs.
provider: step := rdma-core
selftests: step := sources
driver tools unit: step := tree
fuzzers: step := clang

driver provider tools selftests unit fuzzers:
	@scripts/setup $(step)
	@$(compile) $@

qemu: qemu@$(or $(QEMU),10.0)

qemu@%:
	@scripts/setup '$@'
	@pwd -P | cmp -s - build/checkout || pwd -P >build/checkout
	@$(compile) qemu QEMU='$*'

demo bench: all
	@scripts/$@.sh

soak: all
	@selftests/host/soak.sh "$${MINUTES:-20}"

SUITES := $(addprefix test-,interop debug sanitized matrix deb)
.PHONY: $(SUITES)

test $(SUITES): all $(QEMU:%=qemu@%)
test-sanitized: qemu@sanitized
test-matrix: qemu@11.1 fuzzers
test-deb: deb

test:
	@[ -n "$$PROFILE" ] || $(MAKE) unit fuzzers
	@scripts/test.sh

$(SUITES): test-%:
	@scripts/test.sh $*

fuzz: fuzzers
	@JOBS=$(JOBS) scripts/fuzz.sh

# A fuzzer that has never run gets a small corpus first.
coverage: fuzzers
	@for name in $$(scripts/fuzzer --list); do \
		[ -d build/fuzz/corpus/$$name ] || \
			F=$$name DURATION=10s scripts/fuzz.sh || exit; \
	done
	@$(compile) $@
	@scripts/in-tree scripts/fuzz-coverage.sh

lint:
	@scripts/setup sources qemu-source@10.0
	@set -f; scripts/in-tree scripts/lint.sh $$FILES

# Root installs what the checkout's owner has built, and builds nothing there.
install: $(shell [ "$$(id -u)" = 0 ] && [ ! -O . ] && echo built || echo all)
	@scripts/install

built:
	@scripts/install --check

deb: all
	@scripts/deb

uninstall:
	@scripts/install --remove

clean:
	rm -rf build

distclean: clean
	@scripts/setup --remove

define help
make demo       build, boot a guest and show ronic at work
make test       build and run every test
                  T=NAME[,NAME]  only these: cq_depth, cq (all cq_*), unit, host, guest
                  PROFILE=NAME   only under inorder, typical or hostile
                  SEED=N         with this seed for the device
                  KERNEL=NAME    on this guest kernel: 6.12, 7.3, debug or a directory
                  QEMU=NAME      on this QEMU: 10.0, 11.1 or sanitized
                  IOMMU=1        behind an IOMMU
make test-SUITE run more tests, with the same variables:
                  interop        Debian's RDMA programs
                  debug          on a kernel with KASAN, lockdep and kmemleak
                  sanitized      on a QEMU with ASan and UBSan
                  matrix         on Linux 6.12 and 7.3, and QEMU 10.0 and 11.1
                  deb            the packages, in a clean Debian 13
make soak       check every byte of mixed traffic under faults, kills and resets
                  MINUTES=N      for this long (default: 20)
                  SEED=N         with this seed
make bench      measure ronic beside rxe and siw
                  B=NAME[,NAME]  only these sections
                  RUNS=N         the median of N runs (default: 3)
make fuzz       run the fuzzers, JOBS at a time
                  F=NAME[,NAME]  only these: commands, queues, frames, traces, settings
                  DURATION=TIME  each for this long, such as 30s or 2h (default: 15m)
make coverage   count the lines of the device that unit tests and fuzzers reach
make lint       check style, scripts and licence tags
                  FILES='A B'    only these files or directories
make            build everything that ronic-vm needs, into build/
make PART       build qemu, driver, provider, tools, selftests, unit or fuzzers
make install    build, and install ronic-vm, ronic-trace and ronic-qemu
                  PREFIX=DIR     there (default: /usr/local)
                  DESTDIR=DIR    with this before the prefix
make uninstall  remove them; takes PREFIX and DESTDIR too
make deb        build Debian 13 packages, into build/
make clean      remove build/
make distclean  remove build/ and the cache, which all checkouts share

V=1             show the commands
JOBS=N          run N compilers or tests at once
RONIC_CACHE     where slow results are kept (default: ~/.cache/ronic)
RONIC_MIRROR    the Debian mirror (default: this host's)
RONIC_KEYRING   Debian's archive keys (default: this host's)
endef

help:
	@:$(info $(help))
