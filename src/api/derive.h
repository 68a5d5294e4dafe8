/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_API_DERIVE_H
#define _JF_API_DERIVE_H

#include <arch/layout.h>

#include "registry/region.h"

/* Derived rows, and the memory that holds them. */
struct jf_derived {
	const struct jitframe_row *rows;
	unsigned int nr_rows;
	unsigned long origin;	/* if the code turned out to be a detour */
	void *memory;		/* for kvfree() */
	struct jitframe_row few[JF_STANDARD_ROWS];	/* if they needed no memory */
};

int jf_derive(struct jf_derived *result, const struct jitframe_desc *desc, gfp_t gfp);
struct jf_region *jf_derived_region(const struct jitframe_desc *desc,
				    const struct jf_derived *result, uid_t creator, gfp_t gfp);
bool jf_is_deferred(const struct jf_derived *result);
int jf_derive_deferred(struct jf_region *region, gfp_t gfp);

#endif /* _JF_API_DERIVE_H */
