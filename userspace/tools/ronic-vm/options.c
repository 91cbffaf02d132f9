// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* The launcher's own options. Those of the device are in nic-options.c. */
#include <stdlib.h>

#include "version.h"
#include "vm.h"

#define MAX_CPUS	64
#define MAX_SHARES	12
#define MAX_SEEDS	1000000
#define MIN_MEMORY_MIB	256
#define MAX_MEMORY_MIB	(512 * 1024)
#define MAX_TIMEOUT_S	(365 * 24 * 3600)

struct options options = {
	.cpus = 2,
	.memory_mib = 2048,
	.guests = 1,
	.nics_per_port = 1,
	.nr_root_ports = 1,
	.max_payload = 256,
};

struct unit {
	const char *suffix;
	double scale;
};

struct value_option {
	const char *name;
	void (*parse)(const char *option, const char *text);
	const char *arg;
	const char *help;
};

static void G_GNUC_NORETURN refuse(const char *option, const char *text,
				   const char *valid)
{
	die("%s: '%s' is not valid; use %s", option, text, valid);
}

static char *stripped(const char *text)
{
	return g_strstrip(g_strdup(text));
}

static unsigned int ranged(const char *option, const char *text,
			   unsigned int min, unsigned int max)
{
	guint64 value;

	if (!g_ascii_string_to_unsigned(stripped(text), 10, min, max, &value, NULL))
		refuse(option, text,
		       g_strdup_printf("a number from %u to %u", min, max));
	return value;
}

/* A number times its unit, or -1. */
static double quantity(const char *text, const struct unit *unit)
{
	char *start = stripped(text), *end;
	double value = g_ascii_strtod(start, &end);

	if (end == start)
		return -1;
	for (g_strchug(end); unit->suffix; unit++)
		if (!g_ascii_strcasecmp(end, unit->suffix))
			return value * unit->scale;
	return -1;
}

static void parse_cpus(const char *option, const char *text)
{
	options.cpus = ranged(option, text, 1, MAX_CPUS);
}

static void parse_guests(const char *option, const char *text)
{
	options.guests = ranged(option, text, 1, MAX_GUESTS);
}

static void parse_nics(const char *option, const char *text)
{
	options.nics_per_port = ranged(option, text, 1, MAX_SWITCH_PORTS);
}

static void parse_rxe_guest(const char *option, const char *text)
{
	options.rxe_guests |= 1U << ranged(option, text, 0, MAX_GUESTS - 1);
}

static void parse_max_payload(const char *option, const char *text)
{
	if (!g_regex_match_simple("^(128|256|512)$", stripped(text), G_REGEX_RAW, 0))
		refuse(option, text, "128, 256 or 512");
	options.max_payload = atoi(text);
}

static void parse_memory(const char *option, const char *text)
{
	static const struct unit units[] = {
		{ "", 1 }, { "M", 1 }, { "MB", 1 }, { "MiB", 1 },
		{ "G", 1024 }, { "GB", 1024 }, { "GiB", 1024 }, {}
	};
	double mib = quantity(text, units);

	if (!(mib >= MIN_MEMORY_MIB && mib <= MAX_MEMORY_MIB))
		refuse(option, text, "a size from 256M to 512G");
	options.memory_mib = mib;
}

static void parse_timeout(const char *option, const char *text)
{
	static const struct unit units[] = {
		{ "", 1 }, { "s", 1 }, { "m", 60 }, { "h", 3600 }, {}
	};
	double seconds = quantity(text, units);

	if (!(seconds >= 0 && seconds <= MAX_TIMEOUT_S))
		refuse(option, text, "a time such as 30, 2.5s, 10m or 1h");
	options.timeout = seconds ? MAX(seconds * G_USEC_PER_SEC, 1) : 0;
}

static struct pci_id pci_id(const char *option, const char *text)
{
	char *id = stripped(text);

	if (!g_ascii_strcasecmp(id, "default"))
		return (struct pci_id){};

	/* A bus scan takes these vendors for an empty or unready slot. */
	if (!g_regex_match_simple("^(?!0000|0001|ffff)[0-9a-f]{4}:[0-9a-f]{4}$",
				  id, G_REGEX_RAW | G_REGEX_CASELESS, 0))
		refuse(option, text,
		       "a vendor and a device ID, such as 8086:6f04, or default");
	return (struct pci_id){
		.vendor = strtoul(id, NULL, 16),
		.device = strtoul(strchr(id, ':') + 1, NULL, 16),
	};
}

static void parse_root_port(const char *option, const char *text)
{
	char **ids = g_strsplit(text, ",", -1);

	options.nr_root_ports = g_strv_length(ids);
	if (!options.nr_root_ports || options.nr_root_ports > MAX_ROOT_PORTS)
		refuse(option, text, "1 to " G_STRINGIFY(MAX_ROOT_PORTS) " IDs");
	for (unsigned int i = 0; ids[i]; i++)
		options.root_ports[i] = pci_id(option, ids[i]);
}

static void parse_accel(const char *option, const char *text)
{
	options.accel = g_ascii_strdown(stripped(text), -1);
	if (strcmp(options.accel, "kvm") && strcmp(options.accel, "tcg"))
		refuse(option, text, "kvm or tcg");
}

static void parse_qemu(const char *option, const char *text)
{
	options.qemu = g_find_program_in_path(text);
	if (!options.qemu)
		refuse(option, text, "a QEMU program that has the ronic device");
}

static void parse_kernel(const char *option, const char *text)
{
	const char *name = g_file_test(text, G_FILE_TEST_IS_DIR) ? text : stripped(text);

	options.kernel = strcmp(name, DEFAULT_KERNEL) ? g_strdup(name) : NULL;
}

static void parse_with(const char *option, const char *text)
{
	if (!g_regex_match_simple("^[,\\s]*([a-z0-9][a-z0-9+.-]+([,\\s]+|$))+$",
				  text, G_REGEX_RAW | G_REGEX_CASELESS, 0))
		refuse(option, text, "names of Debian packages, such as fio,nvme-cli");

	for (char **name = g_strsplit_set(text, ", \t\r\n", -1); *name; name++)
		if (**name)
			g_ptr_array_add(options.packages,
					g_ascii_strdown(*name, -1));
}

/* A name that is not set here stays unset there. */
static void parse_env(const char *option, const char *text)
{
	if (!*text || *text == '=')
		refuse(option, text, "NAME or NAME=VALUE");

	if (strchr(text, '='))
		add_arg(options.env, "%s", text);
	else if (g_getenv(text))
		add_arg(options.env, "%s=%s", text, g_getenv(text));
}

static void parse_share(const char *option, const char *text)
{
	bool read_only = g_str_has_suffix(text, ":ro");
	bool has_suffix = read_only || g_str_has_suffix(text, ":rw");
	char *dir = g_strndup(text, strlen(text) - (has_suffix ? 3 : 0));
	char *path = g_canonicalize_filename(dir, options.cwd);
	static unsigned int count;

	if (++count > MAX_SHARES)
		die("%s: at most %d directories", option, MAX_SHARES);
	if (!*dir || !g_file_test(path, G_FILE_TEST_IS_DIR))
		refuse(option, text, "DIR or DIR:ro, where DIR is a directory");
	if (hides_system(path))
		die("%s: %s would hide the guest's own", option, path);
	add_share(path, read_only);
}

static void parse_seeds(const char *option, const char *text)
{
	options.seeds = ranged(option, text, 1, MAX_SEEDS);
}

static void parse_check_json(const char *option, const char *text)
{
	options.check = true;
	options.check_json = g_strdup(text);
}

static void parse_suppress(const char *option, const char *text)
{
	options.check = true;
	read_suppressions(text);
}

static const struct value_option value_options[] = {
	{ "with", parse_with, "PKG[,PKG]", "Add Debian packages (cached)" },
	{ "env", parse_env, "NAME[=VALUE]", "Pass a variable" },
	{ "share", parse_share, "DIR[:ro]", "Share another directory" },
	{ "timeout", parse_timeout, "TIME", "Stop COMMAND after TIME (30, 10m, 1h)" },
	{ "cpus", parse_cpus, "N", "CPUs in a guest (2)" },
	{ "memory", parse_memory, "SIZE", "Memory of a guest (2G)" },
	{ "accel", parse_accel, "kvm|tcg", "The accelerator (KVM where it works)" },
	{ "kernel", parse_kernel, "NAME|DIR",
	  "6.12 (the default), 7.3, debug, or a kernel that you built" },
	{ "qemu", parse_qemu, "PROGRAM", "Another QEMU with the ronic device" },
	{ "guests", parse_guests, "N", "Run COMMAND in N guests on one network" },
	{ "rxe-guest", parse_rxe_guest, "RANK", "Give that guest rxe instead of ronic" },
	{ "nics", parse_nics, "N", "NICs below a root port, behind one switch" },
	{ "root-port", parse_root_port, "VVVV:DDDD",
	  "The PCI ID of the root port; a list makes several" },
	{ "max-payload", parse_max_payload, "128|256|512",
	  "The ports' Max_Payload_Size (256)" },
	{ "seeds", parse_seeds, "N", "Run COMMAND with N seeds, until one fails" },
	{ "check-json", parse_check_json, "FILE", "Check, and write the reports as JSON too" },
	{ "suppress", parse_suppress, "FILE", "Check, but leave out these known reports" },
	{}
};

#define FLAG(name, member, help) \
	{ name, 0, 0, G_OPTION_ARG_NONE, &options.member, help, NULL }

static const GOptionEntry flags[] = {
	FLAG("check", check, "Report hazards, and fail if there is one"),
	FLAG("ido", ido, "Have the driver enable ID-based ordering"),
	FLAG("iommu", iommu, "Put the NICs behind an IOMMU"),
	FLAG("user", user, "Run COMMAND unprivileged"),
	FLAG("no-boot", no_boot, "Run COMMAND in the guest's file system, natively"),
	FLAG("guest-errors", guest_errors, "Show what the device refuses, and why"),
	FLAG("print-qemu", print_qemu, "Print the QEMU command line and stop"),
	VERSION_OPTION,
	{}
};

static gboolean parse_value(const char *option, const char *text,
			    gpointer data, GError **err)
{
	for (const struct value_option *o = value_options; o->name; o++)
		if (!strcmp(option + strlen("--"), o->name))
			o->parse(option, text);
	return true;
}

void define_own_options(GOptionGroup *group)
{
	options.env = g_ptr_array_new();
	options.packages = g_ptr_array_new();
	share_cwd();

	for (const struct value_option *o = value_options; o->name; o++)
		define_option(group, o->name, o->arg, o->help, parse_value);
	define_entries(group, flags);
}

/* Once all have been read: refuse those that clash, and derive the rest. */
void settle_options(void)
{
	if (hides_system(options.cwd))
		die("sharing %s would hide the guest's own; run from another directory",
		    options.cwd);
	options.nics = options.nr_root_ports * options.nics_per_port;
	if (options.nics > MAX_NICS || options.nics * options.guests > MAX_HOSTS)
		die("too many NICs: at most %d in a guest, and %d in all",
		    MAX_NICS, MAX_HOSTS);
	if (options.rxe_guests >> options.guests)
		die("--rxe-guest: use a rank from 0 to %u, or more --guests",
		    options.guests - 1);
	if (options.no_boot && (options.print_qemu || options.guests > 1 || options.user))
		die("--no-boot goes with none of --guests, --print-qemu and --user");
	if ((options.check || options.seeds) && (options.no_boot || options.print_qemu))
		die("--check and --seeds go with neither --no-boot nor --print-qemu");
	if (options.seeds && options.shell)
		die("--seeds needs a command");
	if (options.seeds && !nic_settings()->guest_control)
		die("--seeds sets each seed from the guest, so it needs --guest-control");

	if (!options.accel)
		options.accel = kvm_works() ? "kvm" : "tcg";
	else if (!strcmp(options.accel, "kvm") && !kvm_works())
		die("--accel: KVM does not work here, or /dev/kvm is closed to you; use tcg");
}
