// SPDX-License-Identifier: GPL-2.0
/* Read the module's files, and say why when they can't be read. */
#include <errno.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/elf/read.h"
#include "tool/input/namespaces.h"
#include "tool/input/source.h"

#define DEBUGFS	"/sys/kernel/debug"

bool module_is_loaded(void)
{
	return !access("/sys/module/jitframe", F_OK);
}

static bool kernel_has_debugfs(void)
{
	char *types = read_text("/proc/filesystems");
	bool found = !types || strstr(types, "\tdebugfs\n");

	free(types);
	return found;
}

/* The path of @name in the first file system of @type that is mounted, or NULL. */
char *path_in_mount(const char *type, const char *name)
{
	FILE *mounts = setmntent("/proc/self/mounts", "r");
	const struct mntent *mount;
	char *path = NULL;

	while (mounts && !path && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, type))
			path = format_text("%s/%s", mount->mnt_dir, name);
	if (mounts)
		endmntent(mounts);
	return path;
}

static bool is_missing(const char *directory, const char *name)
{
	char *path = format_text("%s/%s", directory, name);
	bool missing = access(path, F_OK) && errno == ENOENT;

	free(path);
	return missing;
}

/*
 * After an upgrade, the old module stays loaded until somebody reloads it.  Every version has a
 * stats file, and stacks is the newest file that this command needs.
 */
static void refuse_older_module(const char *directory)
{
	if (!is_missing(directory, "stats") && is_missing(directory, "stacks"))
		fail(STATUS_FAILED, "the loaded module is older than this command: %s",
		     "reload it with 'modprobe -r jitframe && modprobe jitframe'");
}

const char *module_directory(void)
{
	static char *directory;

	if (!module_is_loaded())
		fail(STATUS_NOT_LOADED, "the module isn't loaded: run 'modprobe jitframe'");
	if (directory)
		return directory;
	directory = path_in_mount("debugfs", "jitframe");
	if (directory) {
		refuse_older_module(directory);
		return directory;
	}
	if (!kernel_has_debugfs())
		fail(STATUS_FAILED, "this kernel has no debugfs: %s",
		     "it needs CONFIG_DEBUG_FS, and debugfs=on on its command line");
	fail(STATUS_FAILED, "debugfs isn't mounted: run 'mount -t debugfs none " DEBUGFS "'");
}

char *read_debugfs(const char *name)
{
	char *path = format_text("%s/%s", module_directory(), name);
	char *text = read_text(path);

	if (!text && (errno == EACCES || errno == EPERM) && geteuid())
		fail(STATUS_FAILED, "only root can read %s: run this with sudo", path);
	if (!text)
		fail(STATUS_FAILED, "can't read %s: %m", path);
	free(path);
	return text;
}

/*
 * Read the file @which from the directory given with --from.  Only layouts is required; for any
 * other file that is missing, return NULL.
 */
static char *read_copy(enum text which)
{
	char *path = format_text("%s/%s", options.from, text_names[which]);
	char *text = read_text(path);

	if (!text && errno == EILSEQ)
		fail(STATUS_FAILED, "%s isn't plain text: copy it again with cp", path);
	if (!text && (errno != ENOENT || which == TEXT_LAYOUTS))
		fail(STATUS_FAILED, "can't read %s: %m", path);
	free(path);
	return text;
}

/*
 * Read the module's texts into @source: from debugfs, or from the export or directory given with
 * --from.  Without @with_rows, debugfs's shorter regions file is read in place of layouts.
 *
 * Code can be freed between our reads of debugfs, so their order matters.  The history is read
 * after the living regions, so that a region freed in between is in at least one of them. stats is
 * read first, so that source_has_changed() notices any change made after that.
 */
void read_source(struct source *source, bool with_rows)
{
	struct stat file;
	enum text which;

	*source = (struct source){ .path = options.from, .live = !options.from };
	if (source->live) {
		source->without_rows = !with_rows;
		source->texts[TEXT_STATS] = read_debugfs("stats");
		source->texts[TEXT_LAYOUTS] = read_debugfs(with_rows ? "layouts" : "regions");
		source->texts[TEXT_HISTORY] = read_debugfs("history");
		source->time = kernel_monotonic_time();
		source->path = module_directory();
	} else if (stat(options.from, &file) || !S_ISDIR(file.st_mode)) {
		read_export(source);
	} else {
		for (which = 0; which < NR_TEXTS; which++)
			if (which != TEXT_PROGRAMS && which < TEXT_TARGETS)
				source->texts[which] = read_copy(which);
	}
}

/* Has code been born or freed since @source was read? */
bool source_has_changed(const struct source *source)
{
	static const char *const names[] = { "loaded_ns", "births", "deaths" };
	bool changed = false;
	char *stats;
	size_t i;

	if (!source->live)
		return false;
	stats = read_debugfs("stats");
	for (i = 0; i < ARRAY_SIZE(names); i++)
		changed |= stat_value(stats, names[i]) !=
			   stat_value(source->texts[TEXT_STATS], names[i]);
	free(stats);
	return changed;
}

/* Is the kernel's lockdown mode @level?  Pass it as securityfs marks it: "[integrity]". */
bool is_locked_down(const char *level)
{
	char *levels = read_text("/sys/kernel/security/lockdown");
	bool found = levels && strstr(levels, level);

	free(levels);
	return found;
}

/* Return the end of an error message, which tells the user how to make addresses visible. */
const char *why_addresses_are_hidden(void)
{
	if (options.from)
		return "they were hidden when this copy was made; make it again with them visible";
	if (is_locked_down("[confidentiality]"))
		return "the kernel is locked down, so boot it without lockdown=confidentiality";
	if (read_number("/proc/sys/kernel/kptr_restrict", 0) > 1)
		return "run 'sysctl kernel.kptr_restrict=1'";
	if (read_number("/proc/sys/net/core/bpf_jit_harden", 0))
		return "run 'sysctl net.core.bpf_jit_harden=0'";
	if (read_number("/proc/sys/net/core/bpf_jit_kallsyms", 1) != 1)
		return "run 'sysctl net.core.bpf_jit_kallsyms=1'";
	return "this process needs CAP_SYSLOG";
}
