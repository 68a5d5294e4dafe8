/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups of the unified hierarchy. */
#ifndef _JF_TOOL_INPUT_CGROUPS_H
#define _JF_TOOL_INPUT_CGROUPS_H

#include "tool/base/util.h"

struct cgroup {
	uint64_t id;
	char *directory;	/* such as /sys/fs/cgroup/system.slice/nginx.service */
	const char *path;	/* such as /system.slice/nginx.service */
};

const struct cgroup *all_cgroups(size_t *count);
const char *cgroup_path(uint64_t id);

#endif /* _JF_TOOL_INPUT_CGROUPS_H */
