// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * ronic-ctl: read and change the settings of the NICs from inside the guest.
 *
 * The driver shows each setting as a text file in debugfs.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "nic/settings.h"
#include "version.h"

#define DEBUGFS		"/sys/kernel/debug"
#define NICS		DEBUGFS "/ronic"

#define EXIT_USAGE	2

static char *device;

static const GOptionEntry entries[] = {
	{ "device", 'd', 0, G_OPTION_ARG_FILENAME, &device,
	  "Only this NIC, such as ronic0 (default: all)", "DEVICE" },
	VERSION_OPTION,
	{}
};

struct assignment {
	const struct ronic_setting *setting;
	char *value;
};

static char *setting_path(const char *nic, const char *name)
{
	return g_build_filename(NICS, nic, "settings", name, NULL);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

static GStrv all_nics(void)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autoptr(GDir) dir = NULL;
	const char *name;
	GStrv nics;

	if (access(NICS, R_OK | X_OK)) {
		if (errno == EACCES)
			errx(EXIT_FAILURE, "only root can reach the settings");
		errx(EXIT_FAILURE,
		     "%s is missing: is this a guest with the ronic driver loaded and debugfs mounted?",
		     NICS);
	}

	dir = g_dir_open(NICS, 0, NULL);
	while (dir && (name = g_dir_read_name(dir)))
		g_strv_builder_add(builder, name);
	nics = g_strv_builder_end(builder);
	if (!*nics)
		errx(EXIT_FAILURE, "there is no ronic NIC");
	qsort(nics, g_strv_length(nics), sizeof(*nics), compare_names);
	return nics;
}

static GStrv chosen_nics(void)
{
	GStrv nics = all_nics();

	if (device) {
		if (!g_strv_contains((const char *const *)nics, device))
			errx(EXIT_FAILURE, "there is no NIC '%s'; use %s",
			     device, g_strjoinv(" or ", nics));
		g_strfreev(nics);
		nics = g_strdupv((char *[]){ device, NULL });
	}

	for (char **nic = nics; *nic; nic++) {
		g_autofree char *path = setting_path(*nic, "profile");

		if (access(path, F_OK))
			errx(EXIT_FAILURE,
			     "%s takes no control from the guest: start QEMU with -device ronic,guest-control=on",
			     *nic);
	}
	return nics;
}

/* The guest has no business with the host's files. */
static bool is_for_guest(const struct ronic_setting *setting)
{
	return !(setting->flags & RONIC_SETTING_FILE);
}

static const struct ronic_setting *find_setting(const char *text)
{
	g_autofree char *name = g_strstrip(g_strdup(text));
	const struct ronic_setting *setting = ronic_setting_find(name);
	GString *names;

	if (setting && is_for_guest(setting))
		return setting;
	if (setting)
		errx(EXIT_USAGE, "%s names a file on the host: give it to ronic-vm or QEMU",
		     setting->name);

	names = g_string_new(NULL);
	for (setting = ronic_setting_table; setting->name; setting++)
		if (is_for_guest(setting))
			g_string_append_printf(names, " %s", setting->name);
	errx(EXIT_USAGE, "there is no setting '%s'; the settings are%s", name,
	     names->str);
}

/* With several NICs, a line starts with the name of its own. */
static void show(char **nics, const char *nic,
		 const struct ronic_setting *setting, bool named)
{
	g_autofree char *path = setting_path(nic, setting->name);
	g_autofree char *value = NULL;
	GError *error = NULL;

	if (!g_file_get_contents(path, &value, NULL, &error))
		errx(EXIT_FAILURE, "%s", error->message);
	if (nics[1])
		printf("%s: ", nic);
	if (named)
		printf("%s=", setting->name);
	puts(g_strchomp(value));
}

static void list(void)
{
	const struct ronic_setting *setting;
	char **nics = chosen_nics();

	for (char **nic = nics; *nic; nic++)
		for (setting = ronic_setting_table; setting->name; setting++)
			if (is_for_guest(setting))
				show(nics, *nic, setting, true);
	g_strfreev(nics);
}

static void get(const char *name)
{
	const struct ronic_setting *setting = find_setting(name);
	char **nics = chosen_nics();

	for (char **nic = nics; *nic; nic++)
		show(nics, *nic, setting, false);
	g_strfreev(nics);
}

/* The device would refuse the same values, but can answer only with an errno. */
static struct assignment parse_assignment(char *text)
{
	char *equals = strchr(text, '=');
	const struct ronic_setting *setting;
	struct ronic_settings scratch;
	GError *error = NULL;

	if (!equals)
		errx(EXIT_USAGE, "'%s' is not NAME=VALUE", text);
	*equals = '\0';
	setting = find_setting(text);
	if (setting->flags & RONIC_SETTING_FIXED)
		errx(EXIT_USAGE, "%s cannot change at run time: give it to ronic-vm or QEMU",
		     setting->name);

	ronic_settings_init(&scratch);
	if (!ronic_setting_parse(setting, &scratch, equals + 1, &error))
		errx(EXIT_USAGE, "%s", error->message);
	return (struct assignment){ setting, g_strstrip(equals + 1) };
}

static void assign(const char *nic, const struct assignment *a)
{
	g_autofree char *path = setting_path(nic, a->setting->name);
	int fd = open(path, O_WRONLY);

	if (fd < 0 || dprintf(fd, "%s\n", a->value) < 0 || close(fd))
		err(EXIT_FAILURE, "%s: cannot set %s", nic, a->setting->name);
}

/* A mistake in any assignment stops all of them. */
static void set(char **args, int count)
{
	g_autofree struct assignment *all = g_new(struct assignment, count);
	char **nics;

	for (int i = 0; i < count; i++)
		all[i] = parse_assignment(args[i]);

	nics = chosen_nics();
	for (char **nic = nics; *nic; nic++)
		for (int i = 0; i < count; i++)
			assign(*nic, &all[i]);
	g_strfreev(nics);
}

static char *describe_settings(void)
{
	GString *text = g_string_new("Settings (\"default\" is what the profile says):\n");

	for (const struct ronic_setting *s = ronic_setting_table; s->name; s++)
		if (is_for_guest(s))
			g_string_append_printf(text, "  %s=%s\n        %s%s\n",
					       s->name, s->arg, s->help,
					       s->flags & RONIC_SETTING_FIXED ?
					       " (read only)" : "");
	return g_string_free(text, false);
}

int main(int argc, char **argv)
{
	char *description = describe_settings();
	GOptionContext *context;
	GError *error = NULL;

	setlocale(LC_CTYPE, "C.UTF-8");
	context = g_option_context_new("list | get NAME | set NAME=VALUE...");
	g_option_context_set_summary(context, "Read and change the settings of the ronic NICs.");
	g_option_context_set_description(context, description);
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(EXIT_USAGE, "%s; see --help", error->message);
	g_option_context_free(context);
	g_free(description);

	if (argc == 2 && !g_ascii_strcasecmp(argv[1], "list"))
		list();
	else if (argc == 3 && !g_ascii_strcasecmp(argv[1], "get"))
		get(argv[2]);
	else if (argc >= 3 && !g_ascii_strcasecmp(argv[1], "set"))
		set(argv + 2, argc - 2);
	else
		errx(EXIT_USAGE, "use list, get NAME or set NAME=VALUE...; see --help");

	if (fflush(stdout))
		err(EXIT_FAILURE, "standard output");
	return EXIT_SUCCESS;
}
