/* SPDX-License-Identifier: GPL-2.0 */
/* The interface to the sample's machine code, which emit_CPU.c writes for each CPU. */
#ifndef _SAMPLE_EMIT_H
#define _SAMPLE_EMIT_H

#include <jitframe/layout.h>

struct seq_file;

/*
 * A generated function, and its description for jitframe.  A row says where the return address and
 * the caller's frame pointer are, from one offset in the code up to the next row's offset.
 */
struct emitter {
	u8 code[64];
	u32 size;
	enum jitframe_code class;
	struct jitframe_row rows[8];
	unsigned int nr_rows;
};

/*
 * Fill @e, which must be zeroed, with a function that passes its argument on to @callback, and with
 * the rows for that function.  If @wrong is set, the code is the same but some of the rows are
 * deliberately false, so that tests can see wrong rows being caught.  Return 0, or -EOPNOTSUPP if
 * this kernel can't run the function.
 */
int emit_function(struct emitter *e, void (*callback)(struct seq_file *m), bool wrong);

#endif /* _SAMPLE_EMIT_H */
