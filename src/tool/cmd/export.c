// SPDX-License-Identifier: GPL-2.0
/* jitframe export. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/elf/write.h"
#include "tool/input/load.h"
#include "tool/input/programs.h"

static struct table table;
static char *temporary;

static void remove_temporary(void)
{
	if (temporary)
		unlink(temporary);
}

/* The file appears whole or not at all.  It holds kernel addresses, so only its owner reads it. */
enum status do_export(char **args)
{
	const char *destination = *args;
	static char *target;
	struct stat old;
	size_t i;
	int fd;

	if (!stat(destination, &old) && !S_ISREG(old.st_mode))
		fail(STATUS_FAILED, "can't write %s: it isn't a regular file", destination);
	read_table(&table);
	need_addresses(&table);
	for (i = 0; i < table.nr_living; i++)
		program_of(&table, &table.living[i]);

	target = realpath(destination, NULL) ?: *args;
	temporary = format_text("%s.XXXXXX", target);
	fd = mkstemp(temporary);
	if (fd < 0)
		fail(STATUS_FAILED, "can't write %s: %m", destination);
	atexit(remove_temporary);
	write_export(&table, fd, destination);
	if (fsync(fd) || close(fd) || rename(temporary, target))
		fail(STATUS_FAILED, "can't write %s: %m", destination);
	free(temporary);
	temporary = NULL;

	if (options.json) {
		json_open(NULL, '{');
		json_string("file", destination);
		json_number("version", table.cpu->export_version);
		json_number("regions", table.nr_living);
		json_number("freed", table.nr_dead);
		json_close('}');
	}
	return STATUS_OK;
}
