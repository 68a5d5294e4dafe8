/* SPDX-License-Identifier: GPL-2.0 */
/* The module's features file.  A feature is a part of the module that can be off by itself. */
#ifndef _JF_TOOL_INPUT_FEATURES_H
#define _JF_TOOL_INPUT_FEATURES_H

#include "tool/base/util.h"

struct feature {
	const char *name;
	bool off, proven;	/* proven: it passed the module's load-time self-test */
	const char *why;	/* why it is off, or a fault that the module noticed; else NULL */
};

struct feature *read_features(void);
bool hook_is_plain_kprobe(void);
const struct feature *feature_named(const struct feature *features, const char *name);

#endif /* _JF_TOOL_INPUT_FEATURES_H */
