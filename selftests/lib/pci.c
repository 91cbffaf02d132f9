// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A NIC's PCIe function, and the test module.
 */
#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "pci.h"

#define KMOD		"/run/ronic/modules/ronic_selftest.ko"
#define KMOD_DIR	"/sys/kernel/debug/ronic_selftest"

/* Opens configuration space, and adds the capability's offset to *reg. */
static int open_pcie(const struct nic *nic, int *reg)
{
	char *path = format("/sys/class/infiniband/%s/device/config", nic->name);
	uint8_t cap[2], at;
	int fd = open(path, O_RDWR | O_CLOEXEC);

	must(pread(fd, &cap[PCI_CAP_LIST_NEXT], 1, PCI_CAPABILITY_LIST) == 1);
	do {
		at = must(cap[PCI_CAP_LIST_NEXT]);
		must(pread(fd, cap, sizeof(cap), at) == sizeof(cap));
	} while (cap[PCI_CAP_LIST_ID] != PCI_CAP_ID_EXP);
	*reg += at;
	return fd;
}

static uint16_t read_word(int fd, int reg)
{
	uint16_t value;

	must(pread(fd, &value, sizeof(value), reg) == sizeof(value));
	return le16toh(value);
}

bool pcie_test(const struct nic *nic, int reg, uint16_t bits)
{
	int fd = open_pcie(nic, &reg);
	uint16_t value = read_word(fd, reg);

	close(fd);
	return value & bits;
}

/* What setpci does, without the cost of starting it. */
void pcie_change(const struct nic *nic, int reg, uint16_t bits, bool set)
{
	int fd = open_pcie(nic, &reg);
	uint16_t value = htole16((read_word(fd, reg) & ~bits) | (set ? bits : 0));

	must(pwrite(fd, &value, sizeof(value), reg) == sizeof(value));
	close(fd);
}

void pci_command_change(const char *function, uint8_t bit, bool set)
{
	int fd = open(format("%s/config", function), O_RDWR | O_CLOEXEC);
	uint8_t command;

	must(pread(fd, &command, 1, PCI_COMMAND) == 1);
	command = set ? command | bit : command & ~bit;
	must(pwrite(fd, &command, 1, PCI_COMMAND) == 1);
	close(fd);
}

char *root_port_id(const struct nic *nic)
{
	char *link = format("/sys/class/infiniband/%s/device", nic->name);
	char *path = must(realpath(link, NULL));

	/* It is the first function in /sys/devices/pciDDDD:BB/FUNCTION/... */
	path[strlen("/sys/devices/pci0000:00/0000:00:00.0")] = '\0';
	return format("%s:%s", read_file(format("%s/vendor", path)) + 2,
		      read_file(format("%s/device", path)) + 2);
}

int kmod_try(const char *file, const char *text)
{
	/* Outside ronic-vm, DKMS has installed it. */
	if (access(KMOD_DIR, F_OK))
		run("%s", access(KMOD, F_OK) ? "modprobe ronic_selftest" : "insmod " KMOD);
	return write_file(format(KMOD_DIR "/%s", file), text);
}

void kmod_write(const char *file, const char *text)
{
	int error = kmod_try(file, text);

	if (error)
		fail("%s: %s: %s", file, strerror(error),
		     read_file(KMOD_DIR "/failure"));
}
