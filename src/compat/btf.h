/* SPDX-License-Identifier: GPL-2.0 */
/* The layouts of the kernel's private structures. */
#ifndef _JF_COMPAT_BTF_H
#define _JF_COMPAT_BTF_H

#include <linux/types.h>

struct jf_field {
	const char *name;
	u8 kind;	/* of its type */
	u32 size;	/* of its type, if that is a structure and this isn't 0 */
	u32 offset;	/* a result */
	u32 length;	/* the other, for an array */
};

bool jf_find_fields(const char *name, struct jf_field *fields, unsigned int nr);

#endif /* _JF_COMPAT_BTF_H */
