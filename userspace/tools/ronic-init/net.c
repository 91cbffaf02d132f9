// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Loads the NICs' driver and brings them up. As ronic-net-up, does the latter
 * again, for those who have reloaded the driver or rescanned the bus.
 */
#include <arpa/inet.h>
#include <glob.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "init.h"

#define PORT_TIMEOUT_S	20
#define IPV4_GID_PREFIX	"0000:0000:0000:0000:0000:ffff:"
#define FIRST_TABLE	100
/* Exists if the host holds the links down and hides the settings that say so. */
#define NO_LINK_FILE	"/run/ronic-no-link"

struct nic {
	const char *port;	/* directory in sysfs */
	const char *netdev;
	const char *address;
};

static void configure(const char *netdev, unsigned long request,
		      struct ifreq *ifr)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	snprintf(ifr->ifr_name, sizeof(ifr->ifr_name), "%s", netdev);
	if (fd < 0 || ioctl(fd, request, ifr))
		die("cannot set %s up: %m", netdev);
	close(fd);
}

static void link_up(const char *netdev)
{
	struct ifreq ifr = {};

	configure(netdev, SIOCGIFFLAGS, &ifr);
	ifr.ifr_flags |= IFF_UP;
	configure(netdev, SIOCSIFFLAGS, &ifr);
}

/* The address is of class C, which implies the netmask. */
static void nic_up(struct nic *nic)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	struct ifreq ifr = { .ifr_mtu = GUEST_MTU };

	configure(nic->netdev, SIOCSIFMTU, &ifr);
	link_up(nic->netdev);

	configure(nic->netdev, SIOCGIFHWADDR, &ifr);
	nic->address = format(GUEST_SUBNET "%u",
			      (unsigned char)ifr.ifr_hwaddr.sa_data[5]);
	inet_pton(AF_INET, nic->address, &address.sin_addr);
	memcpy(&ifr.ifr_addr, &address, sizeof(address));
	configure(nic->netdev, SIOCSIFADDR, &ifr);
}

static bool has_netdev(const char *port)
{
	return *read_file(format("%s/gid_attrs/ndevs/0", port));
}

static const char *netdev_of(const char *port)
{
	const char *name;

	if (!eventually(has_netdev, port, PORT_TIMEOUT_S))
		die("%s has no network device", port);
	name = read_file(format("%s/gid_attrs/ndevs/0", port));
	return format("%.*s", (int)strcspn(name, "\n"), name);
}

static bool is_active(const char *port)
{
	return strstr(read_file(format("%s/state", port)), "ACTIVE");
}

static bool has_ipv4_gid(const char *port)
{
	return strstr(read_file(format("%s/gids/1", port)), IPV4_GID_PREFIX);
}

/* The link-local GID is of use once a socket can be bound to it. */
static bool has_link_local(const char *netdev)
{
	struct ifaddrs *list;
	bool usable = false;

	/* This read spares us the kernel's delay of link events. */
	read_file(format("/sys/class/net/%s/carrier", netdev));

	if (getifaddrs(&list))
		die("cannot list the addresses: %m");
	for (struct ifaddrs *a = list; a && !usable; a = a->ifa_next) {
		int fd;

		if (!a->ifa_addr || a->ifa_addr->sa_family != AF_INET6 ||
		    strcmp(a->ifa_name, netdev))
			continue;
		fd = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0);
		usable = !bind(fd, a->ifa_addr, sizeof(struct sockaddr_in6));
		close(fd);
	}
	freeifaddrs(list);
	return usable;
}

static bool is_held_down(const char *port)
{
	const char *name = strstr(port, "/infiniband/") + strlen("/infiniband/");

	return !access(NO_LINK_FILE, F_OK) ||
	       strstr(read_file(format(DEBUG_NICS "%.*s/settings/fault",
				       (int)strcspn(name, "/"), name)),
		      "link=down");
}

static void await_nic(const struct nic *nic)
{
	if (is_held_down(nic->port))
		return;
	if (!eventually(has_link_local, nic->netdev, PORT_TIMEOUT_S))
		die("%s has no link-local address", nic->netdev);
	if (!eventually(is_active, nic->port, PORT_TIMEOUT_S))
		die("%s is not active", nic->port);
	if (!eventually(has_ipv4_gid, nic->port, PORT_TIMEOUT_S))
		die("%s has no IPv4 GID at index 1", nic->port);
}

/*
 * Linux takes a packet from one of its addresses to another through lo, and
 * the RDMA core then resolves the peer to the sender's own MAC address. So
 * each source address gets a table, consulted before the local one, that sends
 * all of the subnet but that address through its NIC.
 */
static void route_between(const struct nic *nics, size_t count)
{
	const char *script = "rule flush\n"
			     "rule add pref 1000 lookup local\n"
			     "rule add pref 32766 lookup main\n";

	for (size_t i = 0; i < count; i++) {
		const char *address = nics[i].address;
		size_t table = FIRST_TABLE + i;

		script = format("%sroute replace %s0/24 dev %s table %zu\n",
				script, GUEST_SUBNET, nics[i].netdev, table);
		script = format("%sroute replace throw %s table %zu\n",
				script, address, table);
		script = format("%srule add pref 100 from %s iif lo lookup %zu\n",
				script, address, table);
	}
	write_file("/run/ronic-routes", "%s", script);

	/* A flush spares the local table's rule, which is there only at first. */
	run("ip -batch /run/ronic-routes && { ip rule del pref 0 2>&- || :; }");

	write_file("/proc/sys/net/ipv4/conf/all/accept_local", "1");
	write_file("/proc/sys/net/ipv4/conf/all/arp_ignore", "1");
	write_file("/proc/sys/net/ipv4/conf/all/arp_announce", "2");
}

/* Brings up the RDMA ports that match @pattern, and returns how many. */
static size_t ports_up(const char *pattern)
{
	struct nic *nics;
	glob_t ports;

	if (glob(pattern, 0, NULL, &ports))
		return 0;

	nics = resize(NULL, ports.gl_pathc, sizeof(*nics));
	for (size_t i = 0; i < ports.gl_pathc; i++) {
		nics[i].port = ports.gl_pathv[i];
		nics[i].netdev = netdev_of(nics[i].port);
		nic_up(&nics[i]);
	}
	if (ports.gl_pathc > 1)
		route_between(nics, ports.gl_pathc);
	for (size_t i = 0; i < ports.gl_pathc; i++)
		await_nic(&nics[i]);
	return ports.gl_pathc;
}

static size_t ronic_ports_up(void)
{
	return ports_up("/sys/bus/pci/drivers/ronic/*/infiniband/*/ports/1");
}

static size_t start_ronic(const struct guest_config *config)
{
	load_module(PRODUCTS "/ronic.ko",
		    config->flags & GUEST_IDO ? "ido=1" : "");
	return ronic_ports_up();
}

static size_t start_rxe(const struct guest_config *config)
{
	run("modprobe -a virtio_net rdma_rxe");
	for (unsigned int i = 0; i < config->nics; i++)
		run(format("rdma link add rxe%u type rxe netdev eth%u", i, i));
	return ports_up("/sys/class/infiniband/rxe*/ports/1");
}

void set_up_network(const struct plan *plan)
{
	const struct guest_config *config = &plan->config;
	size_t up;

	/* Addresses are unique by construction, and there is no router. */
	write_file("/proc/sys/net/ipv6/conf/default/accept_dad", "0");
	write_file("/proc/sys/net/ipv6/conf/default/router_solicitations", "0");
	link_up("lo");
	if (config->flags & GUEST_NO_LINK)
		write_file(NO_LINK_FILE, "\n");

	up = config->flags & GUEST_RXE ? start_rxe(config) : start_ronic(config);
	if (up != config->nics)
		die("the driver took %zu of %u NICs", up, config->nics);
}

int net_up_main(int argc, char **argv)
{
	if (argc != 1)
		die("usage: ronic-net-up");
	if (!ronic_ports_up())
		die("no NIC is bound to the ronic driver");
	return 0;
}
