// SPDX-License-Identifier: GPL-2.0
/*
 * List the cgroups by walking the cgroup2 file system, once.  A cgroup's id is the inode number of
 * its directory.
 */
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tool/input/cgroups.h"
#include "tool/input/source.h"

static struct cgroup *cgroups;
static size_t nr_cgroups;

static int by_id(const void *left, const void *right)
{
	const struct cgroup *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

/* @root is the mount point, followed by "/.". */
static void walk_from(char *root)
{
	char *const roots[] = { root, NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	const FTSENT *entry;
	struct cgroup *cgroup;
	struct stat file;

	while (walk && (entry = fts_read(walk))) {
		if (entry->fts_info != FTS_D || stat(entry->fts_path, &file))
			continue;
		cgroup = append(cgroups, nr_cgroups);
		cgroup->id = file.st_ino;
		cgroup->directory = checked(strdup(entry->fts_path));
		cgroup->path = entry->fts_level ? cgroup->directory + strlen(root) : "/";
	}
	if (walk)
		fts_close(walk);
	if (nr_cgroups)
		qsort(cgroups, nr_cgroups, sizeof(*cgroups), by_id);
}

/* Return all cgroups, sorted by id.  There are none if cgroup2 isn't mounted. */
const struct cgroup *all_cgroups(size_t *count)
{
	static bool walked;
	char *root = walked ? NULL : path_in_mount("cgroup2", ".");

	walked = true;
	if (root)
		walk_from(root);
	free(root);
	*count = nr_cgroups;
	return cgroups;
}

/* Return the path of the cgroup @id, or NULL if it has been removed or isn't visible here. */
const char *cgroup_path(uint64_t id)
{
	size_t count;
	const struct cgroup *all = all_cgroups(&count);
	const size_t at = count_leading(i, count, all[i].id < id);

	return at < count && all[at].id == id ? all[at].path : NULL;
}
