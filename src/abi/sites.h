/* SPDX-License-Identifier: GPL-2.0 */
/* The sites of abi/needs.h: the kernel functions whose entry we trace.  Plain C. */
#ifndef _JF_ABI_SITES_H
#define _JF_ABI_SITES_H

enum jf_site {
#define JF_SITE(id, ...) JF_SITE_##id
#include "abi/needs.h"
	JF_NR_SITES
};

static const struct jf_site_name {
	const char *name;
	const char *other;	/* its equivalent in kernels that lack it, or NULL */
	const char *feature;	/* if we redirect its calls: what for, as a word for stats */
	bool optional;
} jf_sites[JF_NR_SITES] __attribute((unused)) = {
#define JF_SITE(id, ...) \
	[JF_SITE_##id] = { __VA_ARGS__ }
#include "abi/needs.h"
};

#endif /* _JF_ABI_SITES_H */
