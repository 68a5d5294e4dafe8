// SPDX-License-Identifier: GPL-2.0
/*
 * Run the module's analyser, which derives unwind rows from machine code, in user space.  The
 * wrappers here let the tests count its work and compare its two ways of deriving rows.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <arch/layout.h>

#include "analyse.h"
#include "code.h"
#include "layout/layout.h"

static unsigned long changes;

/*
 * The linker's --wrap sends the analyser's calls of jf_state_meet() here, so that we can count how
 * often an instruction's state changes and the instruction must be visited again.
 */
typeof(jf_state_meet) __real_jf_state_meet, __wrap_jf_state_meet;

bool __wrap_jf_state_meet(struct jf_state *state, const struct jf_state *other)
{
	bool changed = __real_jf_state_meet(state, other);

	changes += changed;
	return changed;
}

/*
 * jf_standard_rows() is the analyser's shortcut for BPF programs with the JIT's usual frame.  It is
 * wrapped too, so that we can disable it (may_cut_short) and see whether it succeeded (cut_short).
 */
typeof(jf_standard_rows) __real_jf_standard_rows, __wrap_jf_standard_rows;
static bool may_cut_short, cut_short;

unsigned int __wrap_jf_standard_rows(const u8 *text, u32 size, void *scratch,
				     struct jitframe_row *rows, unsigned int max_rows)
{
	unsigned int nr = 0;

	/*
	 * Pass a buffer of exactly the size that the shortcut asks for, so that ASan catches an
	 * overrun.
	 */
	scratch = malloc(JF_STANDARD_SCRATCH(size));
	if (may_cut_short)
		nr = __real_jf_standard_rows(text, size, scratch, rows, max_rows);
	assert(nr <= JF_STANDARD_ROWS);
	free(scratch);
	cut_short = nr;
	return nr;
}

/*
 * Run the analyser once.  Each buffer has exactly the size that the module would allocate, so that
 * the sanitisers catch any overrun.
 */
static struct layout derive(const void *text, size_t size, enum jitframe_code code)
{
	unsigned int max_rows = jf_layout_max_rows(size, code);
	struct layout layout = { .rows = malloc(max_rows * sizeof(*layout.rows)) };
	void *scratch = malloc(jf_layout_scratch_size(size, code)), *copy = malloc(size);

	if (!layout.rows || !scratch || !copy)
		abort();
	changes = 0;
	cut_short = false;
	layout.nr_rows = jf_layout_derive(memcpy(copy, text, size), size, code, scratch,
					  layout.rows, max_rows);
	layout.revisits = changes;
	layout.standard = cut_short;
	check_decoder(copy, size);
	free(copy);
	free(scratch);
	return layout;
}

/*
 * Derive the rows for the @size bytes at @text.  If the shortcut produced them, run the full
 * analysis too, and assert that it gives the same rows.
 */
struct layout analyse(const void *text, size_t size, enum jitframe_code code)
{
	struct layout layout, full;
	unsigned int i;

	may_cut_short = true;
	layout = derive(text, size, code);
	if (!layout.standard)
		return layout;

	may_cut_short = false;
	full = derive(text, size, code);
	assert(full.nr_rows == layout.nr_rows);
	for (i = 0; i < full.nr_rows; i++)
		assert(full.rows[i].offset == layout.rows[i].offset &&
		       full.rows[i].flags == layout.rows[i].flags &&
		       jf_same_rule(&full.rows[i], &layout.rows[i]));
	free(full.rows);
	return layout;
}

/* Return the row of @layout that covers @offset. */
const struct jitframe_row *row_at(struct layout layout, unsigned int offset)
{
	const struct jitframe_row *row = layout.rows + layout.nr_rows - 1;

	while (row->offset > offset)
		row--;
	return row;
}
