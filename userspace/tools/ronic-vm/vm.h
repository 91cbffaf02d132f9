/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * ronic-vm: boots guests that have ronic NICs, and runs a command in them.
 *
 * Whatever can block has a thread of its own, and reports to the main thread
 * as an event. So a time-out or a signal takes effect even while nobody reads
 * our output or a guest hangs. Everything is set up once and lives until the
 * process ends.
 */
#ifndef RONIC_VM_H
#define RONIC_VM_H

#include <glib.h>
#include <stdbool.h>

#include "../ronic-init/protocol.h"
#include "nic/settings.h"

#define DEFAULT_KERNEL	"6.12"

#define MAX_GUESTS	16
#define MAX_ROOT_PORTS	48
#define MAX_SWITCH_PORTS 8
#define MAX_NICS	64	/* in a guest */
#define MAX_HOSTS	254	/* NICs on the subnet */

/* QEMU's descriptors. Those of a guest's wires follow one another. */
enum { FD_CHANNEL = 3, FD_CONSOLE, FD_WIRE };

struct share {
	char *path;
	bool read_only;
};

struct pci_id {
	unsigned int vendor;	/* 0 for a device's own ID */
	unsigned int device;
};

struct options {
	char **typed;		/* our own name and options, without "--" */
	char **command;
	bool shell;		/* no command was given */
	GPtrArray *env;		/* NAME=VALUE */
	GArray *shares;		/* struct share; parents first */
	GPtrArray *packages;
	char *cwd;
	gint64 timeout;		/* microseconds; 0 for none */
	unsigned int cpus;
	unsigned int memory_mib;
	unsigned int guests;
	unsigned int nics;		/* in a guest */
	unsigned int nics_per_port;
	unsigned int rxe_guests;	/* a bit for each rank */
	unsigned int max_payload;
	struct pci_id root_ports[MAX_ROOT_PORTS];
	unsigned int nr_root_ports;
	unsigned int seeds;		/* 0 for a single, ordinary run */
	const char *accel;
	const char *qemu;		/* NULL for ours */
	const char *kernel;		/* NULL for the default */
	const char *check_json;
	gboolean check;
	gboolean ido;
	gboolean iommu;
	gboolean user;
	gboolean no_boot;
	gboolean guest_errors;
	gboolean print_qemu;
};

/* How the command's standard descriptors are connected. */
struct stdio_mode {
	bool terminal;
	bool joined;		/* standard output and error are one file */
	bool tagged;		/* lines start with the guest's name */
};

struct guest {
	unsigned int rank;
	GPid pid;
	const char *tag;		/* for its lines, or NULL */
	int channel;
	int qemu_stderr;
	int wires[MAX_GUESTS];
	unsigned int nr_wires;
	GAsyncQueue *outbox;
	GAsyncQueue *stdin_taken;
	GThread *stderr_reader;
	GThread *console_reader;
	struct kernel_log *log;
	struct output *output[3];	/* by our descriptor */
};

enum event_type {
	EVENT_MESSAGE,		/* from a guest, other than output */
	EVENT_GONE,		/* a guest's QEMU closed the channel */
	EVENT_SIGNAL,
	EVENT_WRITE_ERROR,	/* on our own output */
};

struct event {
	enum event_type type;
	struct guest *guest;
	enum msg_type message;
	int value;
	char *text;
};

extern struct options options;

/* main.c */
void G_GNUC_PRINTF(1, 2) say(const char *fmt, ...);
void G_GNUC_NORETURN G_GNUC_PRINTF(1, 2) die(const char *fmt, ...);

/* command.c */
GPtrArray *new_command(void);
void G_GNUC_PRINTF(2, 3) add_arg(GPtrArray *argv, const char *fmt, ...);
void G_GNUC_PRINTF(3, 4) add_option(GPtrArray *argv, const char *name,
				    const char *fmt, ...);
char *shell_command(char **argv);
char *script_output(GPtrArray *argv);

/* product.c */
char *product(const char *name);

/* parse.c */
void define_entries(GOptionGroup *group, const GOptionEntry *entry);
void define_option(GOptionGroup *group, const char *name, const char *arg,
		   const char *help, GOptionArgFunc parse);
bool option_takes_value(const char *word);
void parse_options(char **argv);

/* options.c */
void define_own_options(GOptionGroup *group);
void settle_options(void);

/* shares.c */
bool hides_system(const char *path);
void add_share(const char *path, bool read_only);
void share_cwd(void);

/* nic-options.c */
void define_nic_options(GOptionGroup *group);
void set_nic_option(const char *name, const char *text);
const struct ronic_settings *nic_settings(void);
char *guest_file(const char *path, unsigned int rank);
void append_nic_properties(GString *device, unsigned int rank);
char *escape_commas(const char *text);

/* host.c */
bool kvm_works(void);
unsigned int tsc_khz(void);
void choose_user(uint32_t *uid, uint32_t *gid);
void disguise_root(void);

/* kernel.c */
void kernel_prepare(void);
char *kernel_file(const char *name);
char *kernel_command_line(bool emulated);

/* qemu.c */
char **qemu_command(unsigned int rank, const char *layer);

/* wire.c */
void make_socket_pair(int ends[2]);
void wire_connect(struct guest *guests);
void wire_add_netdevs(GPtrArray *argv, unsigned int rank);
bool wire_has_netdevs(void);

/* tree.c */
char *make_layer(void);
void G_GNUC_NORETURN run_without_boot(const char *layer);

/* guest.c */
void guest_launch(struct guest *guest, const char *layer,
		  const struct stdio_mode *mode);
void guest_send(struct guest *guest, enum msg_type type, const void *data,
		size_t len);
void guest_feed_stdin(struct guest *guest);
int guest_reap(struct guest *guest, gint64 deadline);

/* plan.c */
void send_plan(struct guest *guest, const struct stdio_mode *mode);

/* output.c */
struct output *output_new(int fd, const char *tag);
bool output_write(struct output *output, const char *data, size_t len);
bool output_flush(struct output *output);

/* kernel-log.c */
struct kernel_log *kernel_log_collect(int fd);
const char *kernel_log_trouble(const struct kernel_log *log);
void kernel_log_print(const struct kernel_log *log);

/* terminal.c */
void choose_stdio_mode(struct stdio_mode *mode);
void terminal_take(void);
void terminal_release(void);

/* check.c */
void check_prepare(void);
bool check_has_failed(void);
void check_report(void);
void check_clean_up(void);

/* suppress.c */
void read_suppressions(const char *path);

/* seeds.c */
guint64 current_seed(void);
bool next_seed(void);
void announce_seed(void);
void conclude_seeds(int status);

/* run.c */
void post_event(struct event event);
void G_GNUC_NORETURN run_guests(const char *layer);

#endif
