/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/* --version, for any tool. The build defines RONIC_VERSION. */
#ifndef RONIC_TOOLS_VERSION_H
#define RONIC_TOOLS_VERSION_H

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

static inline gboolean print_version(const char *option, const char *text,
				     gpointer data, GError **err)
{
	printf("%s %s\n", g_get_prgname(), RONIC_VERSION);
	exit(EXIT_SUCCESS);
}

#define VERSION_OPTION \
	{ "version", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, \
	  print_version, "Print the version and stop", NULL }

#endif
