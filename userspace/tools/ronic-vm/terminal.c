// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* The user's terminal, while the command has one in the guest. */
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "vm.h"

#define CTRL_BRACKET 0x1d

static struct termios saved;
static bool taken;

static bool same_file(int a, int b)
{
	struct stat x, y;

	return !fstat(a, &x) && !fstat(b, &y) && x.st_dev == y.st_dev &&
	       x.st_ino == y.st_ino;
}

void choose_stdio_mode(struct stdio_mode *mode)
{
	mode->tagged = options.guests > 1 && !options.shell;
	mode->terminal = !mode->tagged && !options.seeds && isatty(STDOUT_FILENO) &&
			 tcgetpgrp(STDIN_FILENO) == getpgrp();
	/* Then one pipe in the guest keeps the two in order, too. */
	mode->joined = same_file(STDOUT_FILENO, STDERR_FILENO);
}

/*
 * Leaves line editing to the guest. One key must still reach us, or a guest
 * that hangs could not be left: Ctrl-C, which is passed on, or in a shell,
 * where that is pressed too often, Ctrl-].
 */
void terminal_take(void)
{
	struct termios raw;

	if (tcgetattr(STDIN_FILENO, &saved))
		return;

	raw = saved;
	cfmakeraw(&raw);
	/* Others write here as well: QEMU, and whoever shares the terminal. */
	raw.c_oflag = saved.c_oflag;
	raw.c_lflag |= ISIG;
	raw.c_cc[VQUIT] = _POSIX_VDISABLE;
	raw.c_cc[VSUSP] = _POSIX_VDISABLE;
	if (options.shell)
		raw.c_cc[VINTR] = CTRL_BRACKET;
	taken = !tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

void terminal_release(void)
{
	if (taken)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved);
	taken = false;
}
