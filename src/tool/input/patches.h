/* SPDX-License-Identifier: GPL-2.0 */
/* A live patch that is in transition ("under way"), or that the user plans to load. */
#ifndef _JF_TOOL_INPUT_PATCHES_H
#define _JF_TOOL_INPUT_PATCHES_H

#include "tool/base/util.h"
#include "tool/text/span.h"

#define PATCHES		"/sys/kernel/livepatch/"

struct patch {
	const char *name;
	enum { PLANNED, APPLYING, REVERTING } state;
	char **functions;
	size_t nr_functions;
	bool aliases_unknown;	/* addresses are hidden, so functions may lack some aliases */
};

const struct patch *patch_under_way(void);
const struct patch *planned_patch(char **args);
bool replaces(const struct patch *patch, struct span function);

#endif /* _JF_TOOL_INPUT_PATCHES_H */
