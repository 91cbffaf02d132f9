/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/* The guest's first process, and the small programs that share its binary. */
#ifndef RONIC_INIT_H
#define RONIC_INIT_H

#include <stdbool.h>
#include <sys/types.h>

#include "protocol.h"

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define __printf(f, a)	__attribute__((__format__(printf, f, a)))
#define __noreturn	__attribute__((__noreturn__))

/* The driver, the provider and the guest's tools: the host's build/guest. */
#define PRODUCTS	"/run/ronic"
/* A directory for each NIC, with its settings. */
#define DEBUG_NICS	"/sys/kernel/debug/ronic/"
#define LOCAL_BIN	"/usr/local/bin"
#define GUEST_PATH	"/usr/local/sbin:" LOCAL_BIN ":/usr/sbin:/usr/bin:/sbin:/bin"

/* A list of strings that ends with NULL, unless it is empty. */
struct strings {
	char **v;
	unsigned int count;
};

struct share {
	char *path;
	bool read_only;
};

/* What the launcher asks of this guest. */
struct plan {
	struct guest_config config;
	struct strings argv;
	struct strings env;
	struct share *shares;
	unsigned int nr_shares;
	char *cwd;
};

/* util.c */
extern int launcher;
void __noreturn __printf(1, 2) die(const char *fmt, ...);
void *resize(void *array, size_t count, size_t size);
char *__printf(1, 2) format(const char *fmt, ...);
void strings_add(struct strings *list, const char *string);
void make_dirs(const char *path);
void __printf(2, 3) write_file(const char *path, const char *fmt, ...);
void __printf(2, 3) append_file(const char *path, const char *fmt, ...);
const char *read_file(const char *path);
bool eventually(bool (*holds)(const char *arg), const char *arg, int seconds);
void run(const char *script);

/* modules.c */
void load_module(const char *path, const char *parameters);
void load_boot_modules(void);

/* root.c */
void mount_early(void);
void enter_root(void);
void mount_products(bool other_kernel);
void mount_shares(const struct plan *plan);

/* system.c */
void start_cpus(void);
void set_up_system(const struct plan *plan);

/* net.c */
void set_up_network(const struct plan *plan);
int net_up_main(int argc, char **argv);

/* job.c */
bool job_serve(int channel, const struct plan *plan, bool remote);

/* rsh.c */
void start_rsh_server(const struct plan *plan);
int rsh_main(int argc, char **argv);

/* core.c */
int core_main(int argc, char **argv);

#endif
