/* SPDX-License-Identifier: GPL-2.0 */
/* Find the row for a frame.  Safe in any context. */
#ifndef _JF_REGISTRY_RULE_H
#define _JF_REGISTRY_RULE_H

#include <jitframe/jitframe.h>

#include "base/stats.h"

/* What a step needs of a region, copied out so that the region may die. */
struct jf_rule {
	struct jitframe_row row;
	unsigned int flags;	/* the region's */
	unsigned long resume;	/* in a detour: the address in the code that it left */
};

enum jf_stat jf_find_rule(unsigned long ip, bool exact, struct jf_rule *rule);

#endif /* _JF_REGISTRY_RULE_H */
