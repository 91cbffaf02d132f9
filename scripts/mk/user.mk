# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# User space: the provider, the tools and the examples.

RDMA_CORE := $(call cached,rdma-core)
PROVIDER := $(GUEST)/lib/libronic-rdmav34.so

provider_CFLAGS := $(CFLAGS) -fPIC -Idriver -isystem $(RDMA_CORE)/include
$(eval $(call flavour,provider))

PROVIDER_LDFLAGS := -shared -z defs -libverbs \
	-Xlinker --version-script=$(SOURCES)/rdma-core/buildlib/provider.map

PROVIDER_INPUTS := $(call inputs,provider,userspace/provider) \
	$(RDMA_CORE)/librdma_util_pic.a $(RDMA_CORE)/libccan_pic.a

$(PROVIDER): $(PROVIDER_INPUTS)
	$(call link,$(PROVIDER_LDFLAGS))

provider: $(PROVIDER)

# For a test: the provider as it would be with an older and a newer ABI.

build/versions/lib%-rdmav34.so: $(O)/provider/selftests/host/versions/%.o \
		$(filter-out %/device.o,$(PROVIDER_INPUTS))
	$(call link,$(PROVIDER_LDFLAGS))

all: build/versions/libolder-rdmav34.so build/versions/libnewer-rdmav34.so

user_CFLAGS := $(CFLAGS) -Iuserspace -Iuserspace/tools $(CORE_INCLUDES) $(GLIB_CFLAGS) \
	-DRONIC_VERSION='"$(file <VERSION)"'
$(eval $(call flavour,user))
$(call objects,user,userspace/tools/*): VERSION

# Tools: a program for each directory. Those that run on the host, or before
# the guest has a root, are static and go in build/; the others go on the
# guest's PATH. Any of them may use the device's table of settings.

TOOLS := $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard userspace/tools/*/*.c)))))
STATIC_TOOLS := $(filter ronic-vm ronic-trace ronic-init,$(TOOLS))
GUEST_TOOLS := $(filter-out $(STATIC_TOOLS),$(TOOLS))
GUEST_LIBS := -Xlinker --as-needed -libverbs -lrdmacm -lglib-2.0 -lm

$(O)/user/libsettings.a: \
		$(patsubst %.c,$(O)/user/%.o,$(wildcard qemu-device/nic/setting*.c))
	$(Q)mkdir -p $(@D) && rm -f $@ && ar rcs $@ $^

tool_inputs = $(call inputs,user,userspace/tools/$*) $(O)/user/libsettings.a

$(STATIC_TOOLS:%=build/%): build/%: $$(tool_inputs)
	$(call link,-ljansson $(GLIB_LIBS) $(STATIC))

build/ronic-vm: $(O)/user/userspace/tools/ronic-init/protocol.o \
	$(O)/user/qemu-device/check/cause.o
$(GUEST)/bin/ronic-bench: $(O)/user/userspace/examples/lib/rc.o

$(GUEST_TOOLS:%=$(GUEST)/bin/%): $(GUEST)/bin/%: $$(tool_inputs)
	$(call link,$(GUEST_LIBS))

# Examples: a program for each file.

EXAMPLES := $(basename $(notdir $(wildcard userspace/examples/*.c)))

$(EXAMPLES:%=$(GUEST)/bin/%): $(GUEST)/bin/%: $(O)/user/userspace/examples/%.o \
		$(call inputs,user,userspace/examples/lib)
	$(call link,$(GUEST_LIBS))

build/scripts:
	$(Q)ln -sfn ../scripts $@

tools: $(STATIC_TOOLS:%=build/%) build/scripts \
	$(addprefix $(GUEST)/bin/,$(GUEST_TOOLS) $(EXAMPLES))
