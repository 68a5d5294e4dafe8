// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "analyse.h"
#include "layout/decode.h"
#include "layout/layout.h"

static unsigned long decodes;

/* The linker's --wrap puts this between the analyser and its decoder. */
typeof(jf_decode_memo) __real_jf_decode_memo, __wrap_jf_decode_memo;

/* Count the calls, and check every remembered answer against a fresh one. */
void __wrap_jf_decode_memo(const u8 *text, u32 room, struct jf_op *op)
{
	struct jf_shape shape;
	struct jf_op fresh;

	decodes++;
	__real_jf_decode_memo(text, room, op);
	jf_decode(text, room, &fresh, &shape);
	assert(op->flow == fresh.flow);
	assert(op->flow == JF_INVALID || !memcmp(op, &fresh, sizeof(fresh)));
}

/* Each buffer has just the size that the module gives it, for the sanitisers to watch. */
struct layout analyse(const void *text, size_t size, enum jitframe_code code)
{
	unsigned int max_rows = jf_layout_max_rows(size, code);
	struct layout layout = { .rows = malloc(max_rows * sizeof(*layout.rows)) };
	void *scratch = malloc(jf_layout_scratch_size(size, code)), *copy = malloc(size);

	if (!layout.rows || !scratch || !copy)
		abort();
	decodes = 0;
	layout.nr_rows = jf_layout_derive(memcpy(copy, text, size), size, code, scratch,
					  layout.rows, max_rows);
	layout.decodes = decodes;
	free(copy);
	free(scratch);
	return layout;
}

const struct jitframe_row *row_at(struct layout layout, unsigned int offset)
{
	const struct jitframe_row *row = layout.rows + layout.nr_rows - 1;

	while (row->offset > offset)
		row--;
	return row;
}
