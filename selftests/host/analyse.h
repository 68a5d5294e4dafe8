/* SPDX-License-Identifier: GPL-2.0 */
/* The module's analyser, in user space. */
#ifndef _JFT_ANALYSE_H
#define _JFT_ANALYSE_H

#include <stdbool.h>
#include <stddef.h>
#include <jitframe/layout.h>

struct layout {
	struct jitframe_row *rows;	/* for free() */
	unsigned int nr_rows;
	unsigned long revisits;		/* to instructions that it had seen before */
	bool standard;			/* the shortcut for standard frames gave them */
};

struct layout analyse(const void *text, size_t size, enum jitframe_code code);
const struct jitframe_row *row_at(struct layout layout, unsigned int offset);

#endif /* _JFT_ANALYSE_H */
