/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of sites.  A site is a kernel function whose entry jitframe traces with ftrace, for
 * example to learn that code has been generated or freed.  The enum and the table are generated
 * from the JF_SITE entries of abi/needs.h.  The jitframe command includes this file too, so it is
 * plain C.
 */
#ifndef _JF_ABI_SITES_H
#define _JF_ABI_SITES_H

#include <arch/abi.h>

#include "abi/features.h"

enum jf_site {
#define JF_SITE(id, ...) JF_SITE_##id
#include "abi/needs.h"
	JF_NR_SITES
};

static const struct jf_site_name {
	/* The features that are turned off if the function is missing or can't be traced. */
	enum jf_feature features;
	/* Alternative function names, ending with NULL.  The first that the kernel has is used. */
	const char *names[4];
	/*
	 * True if jitframe redirects calls of the function to a replacement.  ftrace lets only one
	 * user do that, so the features are also turned off if another user was there first.
	 */
	bool redirected;
	/* True if the function may be missing without any feature being turned off. */
	bool optional;
} jf_sites[JF_NR_SITES] __attribute((unused)) = {
#define JF_SITE(id, ...) \
	[JF_SITE_##id] = { __VA_ARGS__ }
#include "abi/needs.h"
};

/*
 * Given the @features of an entry in abi/needs.h, return whether the entry matters on the CPU that
 * this is built for.  It doesn't matter if it serves only features that don't exist on this CPU.
 */
static inline bool jf_cpu_needs(enum jf_feature features)
{
	return features == JF_ESSENTIAL || (features & ~JF_CPU_LACKS);
}

#endif /* _JF_ABI_SITES_H */
