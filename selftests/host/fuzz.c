// SPDX-License-Identifier: GPL-2.0
/* A libFuzzer target.  The first byte picks the class of code, and the rest is code. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <arch/layout.h>

#include "analyse.h"
#include "code.h"

static void check_row(const struct jitframe_row *row)
{
	if (row->base == JITFRAME_UNKNOWN) {
		assert(row->reason && row->reason <= JITFRAME_RA_LOST);
		return;
	}
	assert(!row->reason && row->cfa <= JITFRAME_MAX_FRAME);
	assert(!row->bp || (row->bp <= -16 && row->bp % 8 == 0));
	check_known_row(row);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct layout layout;
	unsigned int i;

	if (size-- < 2)
		return 0;
	layout = analyse(data + 1, size, data[0] % (JITFRAME_CODE_BPF_TRAMPOLINE + 1));
	assert(layout.revisits <= JF_STATE_FIELDS * (size / JF_INSN_ALIGN + 1));
	assert(layout.nr_rows && layout.rows[0].offset == 0);
	for (i = 0; i < layout.nr_rows; i++) {
		assert(layout.rows[i].offset < size);
		assert(!i || layout.rows[i].offset > layout.rows[i - 1].offset);
		check_row(&layout.rows[i]);
	}
	free(layout.rows);
	return 0;
}
