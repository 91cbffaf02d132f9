// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* A guest's machine, as a QEMU command line. */
#include "vm.h"

/* The slots before these are for virtio NICs. */
#define FIRST_ROOT_PORT_SLOT	0x18
#define VIRTIO_PORT_SLOT	0x1e
#define PCI_FUNCTIONS		8

G_STATIC_ASSERT(FIRST_ROOT_PORT_SLOT + MAX_ROOT_PORTS / PCI_FUNCTIONS <=
		VIRTIO_PORT_SLOT);

/* On the command line that is being built. */
static unsigned int nr_virtio;

static bool is_emulated(void)
{
	return !strcmp(options.accel, "tcg");
}

static void add_machine(GPtrArray *argv, unsigned int rank)
{
	add_arg(argv, "%s", options.qemu ?: product("qemu-system-x86_64"));
	add_option(argv, "-name", "guest%u", rank);
	add_arg(argv, "-nodefaults");
	add_arg(argv, "-no-user-config");
	add_arg(argv, "-no-reboot");
	add_option(argv, "-display", "none");
	add_option(argv, "-machine", "q35,sata=off,smbus=off,smm=off,i8042=off");
	add_option(argv, "-global",
		   "ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off");
	add_option(argv, "-accel", "%s", is_emulated() ? "tcg,thread=multi" : "kvm");
	add_option(argv, "-cpu", "max");
	add_option(argv, "-smp", "%u", options.cpus);
	add_option(argv, "-m", "%uM", options.memory_mib);
	if (options.guest_errors)
		add_option(argv, "-d", "guest_errors");
	if (options.iommu)
		add_option(argv, "-device", "intel-iommu,intremap=off");
}

static void add_kernel(GPtrArray *argv)
{
	add_option(argv, "-kernel", "%s", kernel_file("image"));
	add_option(argv, "-initrd", "%s", kernel_file("initramfs"));
	add_option(argv, "-append", "%s", kernel_command_line(is_emulated()));
}

/*
 * A suspend must not reset these devices: Linux's 9p cannot resume after that,
 * and 7.3's serial port misses that the host is still connected. Linux spares a
 * device with No_Soft_Reset, which QEMU offers only behind a PCIe port.
 */
static void add_virtio(GPtrArray *argv, const char *device)
{
	unsigned int port = nr_virtio / PCI_FUNCTIONS;
	unsigned int function = nr_virtio++ % PCI_FUNCTIONS;

	if (!function)
		add_option(argv, "-device",
			   "pcie-root-port,id=virtio%u,addr=%x.%u,multifunction=on,slot=%u,hotplug=off",
			   port, VIRTIO_PORT_SLOT, port, port);
	add_option(argv, "-device",
		   "%s,bus=virtio%u,addr=0.%u,multifunction=on,x-pcie-pm-no-soft-reset=on",
		   device, port, function);
}

static void add_channels(GPtrArray *argv)
{
	add_option(argv, "-chardev", "socket,id=console,fd=%d", FD_CONSOLE);
	add_option(argv, "-serial", "chardev:console");
	add_option(argv, "-chardev", "socket,id=channel,fd=%d", FD_CHANNEL);
	add_virtio(argv, "virtio-serial-pci,max_ports=2");
	add_option(argv, "-device", "virtserialport,chardev=channel,nr=1");
}

static void add_disk(GPtrArray *argv, const char *id, const char *path)
{
	add_option(argv, "-drive",
		   "if=none,id=%s,format=raw,readonly=on,file.locking=off,file.filename=%s",
		   id, escape_commas(path));
	add_virtio(argv, g_strdup_printf("virtio-blk-pci,drive=%s,num-queues=1", id));
}

static void add_9p(GPtrArray *argv, const char *tag, const char *path,
		   bool read_only)
{
	add_option(argv, "-fsdev",
		   "local,id=%s,security_model=none,multidevs=remap,readonly=%s,path=%s",
		   tag, read_only ? "on" : "off", escape_commas(path));
	add_virtio(argv, g_strdup_printf("virtio-9p-pci,fsdev=%s,mount_tag=%s", tag, tag));
}

static void add_storage(GPtrArray *argv, const char *layer)
{
	add_disk(argv, "root", product("image/root.erofs"));
	if (layer)
		add_disk(argv, "layer", g_strconcat(layer, "/disk/layer.erofs", NULL));

	add_9p(argv, TAG_PRODUCTS, product("guest"), true);
	if (options.kernel) {
		add_9p(argv, TAG_DRIVER, kernel_file("ronic"), true);
		add_9p(argv, TAG_MODULES, kernel_file("modules"), true);
	}
	for (unsigned int i = 0; i < options.shares->len; i++) {
		struct share *share = &g_array_index(options.shares, struct share, i);

		add_9p(argv, g_strdup_printf(TAG_SHARE, i), share->path,
		       share->read_only);
	}
}

static GString *new_nic(const char *model, unsigned int rank, unsigned int n)
{
	GString *device = g_string_new(model);

	g_string_append_printf(device, ",id=nic%u,mac=52:54:00:00:02:%02x", n,
			       HOST_NUMBER(rank, options.nics, n));
	if (wire_has_netdevs())
		g_string_append_printf(device, ",netdev=net%u", n);
	return device;
}

static void add_virtio_nic(GPtrArray *argv, unsigned int rank, unsigned int n)
{
	add_option(argv, "-device", "%s,romfile=",
		   new_nic("virtio-net-pci", rank, n)->str);
}

static void add_nic(GPtrArray *argv, unsigned int rank, unsigned int n,
		    const char *bus)
{
	GString *device = new_nic("ronic", rank, n);

	append_nic_properties(device, rank);
	add_option(argv, "-device", "%s,bus=%s", device->str, bus);
}

/* No hot-plug: Linux would take time to set it up on every port. */
static char *slot_properties(unsigned int port, unsigned int slot)
{
	return g_strdup_printf("chassis=%u,slot=%u,hotplug=off,max-payload=%u",
			       port + 1, slot, options.max_payload);
}

static void add_switch(GPtrArray *argv, unsigned int rank, unsigned int port)
{
	add_option(argv, "-device",
		   "ronic-upstream-port,id=switch%u,bus=root%u,max-payload=%u",
		   port, port, options.max_payload);

	for (unsigned int i = 0; i < options.nics_per_port; i++) {
		unsigned int n = port * options.nics_per_port + i;
		char *bus = g_strdup_printf("down%u", n);

		add_option(argv, "-device",
			   "ronic-downstream-port,id=%s,bus=switch%u,%s",
			   bus, port, slot_properties(port, i + 1));
		add_nic(argv, rank, n, bus);
	}
}

static void add_root_port(GPtrArray *argv, unsigned int rank, unsigned int port)
{
	const struct pci_id *id = &options.root_ports[port];
	char *bus = g_strdup_printf("root%u", port);
	GString *device = g_string_new(NULL);

	g_string_printf(device,
			"ronic-root-port,id=%s,addr=%x.%u,multifunction=on,%s",
			bus, FIRST_ROOT_PORT_SLOT + port / PCI_FUNCTIONS,
			port % PCI_FUNCTIONS, slot_properties(port, 0));
	if (id->vendor)
		g_string_append_printf(device, ",vendor-id=0x%04x,device-id=0x%04x",
				       id->vendor, id->device);
	add_option(argv, "-device", "%s", device->str);

	if (options.nics_per_port == 1)
		add_nic(argv, rank, port, bus);
	else
		add_switch(argv, rank, port);
}

char **qemu_command(unsigned int rank, const char *layer)
{
	GPtrArray *argv = new_command();

	nr_virtio = 0;
	add_machine(argv, rank);
	add_kernel(argv);
	add_channels(argv);
	add_storage(argv, layer);
	wire_add_netdevs(argv, rank);
	if (options.rxe_guests & (1U << rank))
		for (unsigned int n = 0; n < options.nics; n++)
			add_virtio_nic(argv, rank, n);
	else
		for (unsigned int port = 0; port < options.nr_root_ports; port++)
			add_root_port(argv, rank, port);
	return (char **)g_ptr_array_free(argv, false);
}
