// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* Tells a guest's init what to set up and what to run. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "vm.h"

/*
 * The host dates shared files. To a guest whose clock lagged, by the time that
 * the message takes, they would be from the future, and make would complain.
 */
#define CLOCK_LEAD_US 100000

static void send_string(struct guest *guest, enum msg_type type, const char *text)
{
	guest_send(guest, type, text, strlen(text));
}

/* Without a command, guest 0 has the shell and the others only stand by. */
static void send_command(struct guest *guest)
{
	if (options.shell && guest->rank) {
		send_string(guest, MSG_ARG, "/bin/true");
		return;
	}

	for (char **arg = options.command; *arg; arg++)
		send_string(guest, MSG_ARG, *arg);
}

static void send_environment(struct guest *guest, const struct stdio_mode *mode)
{
	const char *term = mode->terminal ? g_getenv("TERM") : NULL;

	send_string(guest, MSG_ENV, "LANG=C.UTF-8");
	if (term)
		send_string(guest, MSG_ENV, g_strconcat("TERM=", term, NULL));
	for (unsigned int i = 0; i < options.env->len; i++)
		send_string(guest, MSG_ENV, options.env->pdata[i]);
}

static void send_directories(struct guest *guest)
{
	for (unsigned int i = 0; i < options.shares->len; i++) {
		struct share *share = &g_array_index(options.shares, struct share, i);

		send_string(guest, share->read_only ? MSG_SHARE_RO : MSG_SHARE_RW,
			    share->path);
	}
	send_string(guest, MSG_CWD, options.cwd);
}

static void send_config(struct guest *guest, const struct stdio_mode *mode)
{
	struct guest_config config = {
		.time_us = g_get_real_time() + CLOCK_LEAD_US,
		.seed = current_seed(),
		.rank = guest->rank,
		.size = options.guests,
		.nics = options.nics,
	};

	if (options.user)
		choose_user(&config.uid, &config.gid);
	if (options.ido)
		config.flags |= GUEST_IDO;
	if (options.rxe_guests & (1U << guest->rank))
		config.flags |= GUEST_RXE;
	if (options.kernel)
		config.flags |= GUEST_OTHER_KERNEL;
	if (nic_settings()->faults.link_down && !nic_settings()->guest_control)
		config.flags |= GUEST_NO_LINK;
	if (mode->joined)
		config.flags |= GUEST_JOIN_STDERR;
	if (mode->terminal) {
		struct winsize size = {};

		ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
		config.rows = size.ws_row;
		config.columns = size.ws_col;
		config.flags |= GUEST_TERMINAL;
	}
	guest_send(guest, MSG_CONFIG, &config, sizeof(config));
}

void send_plan(struct guest *guest, const struct stdio_mode *mode)
{
	send_command(guest);
	send_environment(guest, mode);
	send_directories(guest);
	send_config(guest, mode);
}
