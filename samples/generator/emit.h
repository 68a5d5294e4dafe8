/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SAMPLE_EMIT_H
#define _SAMPLE_EMIT_H

#include <jitframe/layout.h>

struct seq_file;

struct emitter {
	u8 code[64];
	u32 size;
	enum jitframe_code class;
	struct jitframe_row rows[8];
	unsigned int nr_rows;
};

/*
 * Write a function that passes its argument to @callback, and its rows.  With @wrong, some of those
 * are false.  Each CPU has a file for this.
 */
int emit_function(struct emitter *e, void (*callback)(struct seq_file *m), bool wrong);

#endif /* _SAMPLE_EMIT_H */
