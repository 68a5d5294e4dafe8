/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_API_API_H
#define _JF_API_API_H

#include "registry/registry.h"

int jf_register(const struct jitframe_desc *desc, const struct jf_filter *filter,
		enum jf_existing existing, uid_t creator, gfp_t gfp);

#endif /* _JF_API_API_H */
