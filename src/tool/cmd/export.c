// SPDX-License-Identifier: GPL-2.0
/* jitframe export: write the module's regions and their source lines as an ELF file. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/elf/write.h"
#include "tool/input/load.h"
#include "tool/input/programs.h"

static struct table table;

/*
 * Build the export, return its bytes and set *@size.  The export goes into a memfd first, because
 * libelf needs to seek and the real output may be a pipe.  @destination is only for messages.
 */
static const char *make_in_memory(const char *destination, size_t *size)
{
	int fd = memfd_create("export", MFD_CLOEXEC);
	const char *bytes;
	size_t i;

	read_table(&table);
	need_addresses(&table);
	for (i = 0; i < table.nr_living; i++)
		attached_program_of(&table, &table.living[i]);
	read_kept_lines(&table, false);
	for (i = 0; i < table.nr_dead; i++)
		program_of(&table, &table.dead[i]);

	if (fd < 0)
		fail(STATUS_FAILED, "can't write %s: %m", destination);
	write_export(&table, fd, destination);
	*size = lseek(fd, 0, SEEK_END);
	bytes = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);
	return checked(bytes == MAP_FAILED ? NULL : (void *)bytes);
}

/*
 * Write the export to a temporary file of mode 0600 and rename that to @destination, so that a
 * failure never leaves a partial file.  Signals are blocked meanwhile, so that they can't leave the
 * temporary file behind.
 */
static void save(const char *bytes, size_t size, const char *destination)
{
	char *resolved = realpath(destination, NULL);
	char *temporary = format_text("%s.XXXXXX", resolved ?: destination);
	sigset_t all, before;
	int fd, err = 0;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	fd = mkstemp(temporary);
	if (fd < 0 || !write_all(fd, bytes, size) || fsync(fd) || close(fd) ||
	    rename(temporary, resolved ?: destination))
		err = errno;
	if (err && fd >= 0)
		unlink(temporary);
	free(temporary);
	free(resolved);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (err)
		fail(STATUS_FAILED, "can't write %s: %s", destination, strerror(err));
}

static void write_to_output(void)
{
	const char *bytes;
	size_t size;

	if (options.json)
		fail(STATUS_USAGE, "'export -' writes to standard output, so it can't take --json");
	if (isatty(STDOUT_FILENO))
		fail(STATUS_USAGE, "an export is binary: redirect standard output, or name a file");
	bytes = make_in_memory("the output", &size);
	if (!write_all(STDOUT_FILENO, bytes, size))
		fail(STATUS_FAILED, "can't write the output: %m");
}

enum status do_export(char **args)
{
	const char *destination = *args, *bytes;
	struct stat old;
	size_t size;

	if (!strcmp(destination, "-")) {
		write_to_output();
		return STATUS_OK;
	}
	if (!stat(destination, &old) && !S_ISREG(old.st_mode))
		fail(STATUS_FAILED, "can't write %s: it isn't a regular file", destination);
	bytes = make_in_memory(destination, &size);
	save(bytes, size, destination);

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
