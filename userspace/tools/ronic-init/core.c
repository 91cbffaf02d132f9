// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* ronic-core LIMIT FILE: the kernel pipes a core dump to this program. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "init.h"

int core_main(int argc, char **argv)
{
	static const char zeros[64 * 1024];
	static char block[sizeof(zeros)];
	unsigned long long limit;
	off_t size = 0;
	size_t n;
	int fd;

	if (argc != 3)
		die("usage: ronic-core LIMIT FILE");

	/* The kernel leaves RLIMIT_CORE to us. */
	limit = strtoull(argv[1], NULL, 10);
	if (!limit)
		return 0;

	/* Process IDs repeat from one boot to the next. */
	unlink(argv[2]);
	fd = open(argv[2], O_WRONLY | O_CREAT | O_EXCL, 0600);
	if (fd < 0)
		die("cannot create %s: %m", argv[2]);

	/* Memory that was never touched stays a hole. */
	while ((n = fread(block, 1, sizeof(block), stdin)) && size + n <= limit) {
		if (memcmp(block, zeros, n) &&
		    (lseek(fd, size, SEEK_SET) < 0 || !write_all(fd, block, n)))
			die("cannot write %s: %m", argv[2]);
		size += n;
	}
	if (ftruncate(fd, size) || close(fd))
		die("cannot write %s: %m", argv[2]);
	return 0;
}
