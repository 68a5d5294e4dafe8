/* SPDX-License-Identifier: GPL-2.0 */
/* The sites of abi/needs.h: the kernel functions whose entry we trace.  Plain C. */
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
	enum jf_feature features;
	const char *names[4];	/* the first that the kernel has; then NULL */
	bool redirected;	/* its feature also stands down if somebody else redirects it */
	bool optional;
} jf_sites[JF_NR_SITES] __attribute((unused)) = {
#define JF_SITE(id, ...) \
	[JF_SITE_##id] = { __VA_ARGS__ }
#include "abi/needs.h"
};

/* Does a need with these features concern this CPU? */
static inline bool jf_cpu_needs(enum jf_feature features)
{
	return features == JF_ESSENTIAL || (features & ~JF_CPU_LACKS);
}

#endif /* _JF_ABI_SITES_H */
