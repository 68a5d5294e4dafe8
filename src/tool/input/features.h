/* SPDX-License-Identifier: GPL-2.0 */
/* The module's features file. */
#ifndef _JF_TOOL_INPUT_FEATURES_H
#define _JF_TOOL_INPUT_FEATURES_H

#include "tool/base/util.h"

struct feature {
	const char *name;
	bool off, proven;
	const char *why;	/* it is off, or what the module has noticed of it; or NULL */
};

struct feature *read_features(void);
bool hook_is_plain_kprobe(void);
const struct feature *feature_named(const struct feature *features, const char *name);

#endif /* _JF_TOOL_INPUT_FEATURES_H */
