// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for the analyser and for jf_read_ahead().  The first byte of the input picks
 * the enum jitframe_code, and the rest is machine code.
 */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <arch/layout.h>

#include "analyse.h"
#include "code.h"
#include "functions.h"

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

/*
 * Treat @data as two compiled functions, the second with a kprobe at its start, and read ahead from
 * up to 16 places.  Bits of @choice say whether the first is traced and the second is a gap.
 */
static void check_reading(const uint8_t *data, size_t size, uint8_t choice)
{
	uint8_t *code = memcpy(malloc(size), data, size), *end = code + size;
	uint8_t *middle = code + size / 2 / JF_INSN_ALIGN * JF_INSN_ALIGN;
	const struct jf_function functions[] = {
		{ code, middle, choice & 4 ? code : NULL }, { middle, end, NULL, choice & 8 },
	};
	size_t at;

	text = (struct text){ functions, 2, middle, "\x5b\x5b\x5b\xa9", 4 };
	for (at = 0; at < size; at += (1 + size / 16) * JF_INSN_ALIGN) {
		const struct jf_answer answer = read_ahead(code + at);

		assert(answer.finding <= JF_TOO_LONG && answer.offset >= 0);
		assert(answer.finding == JF_ON_STACK || !answer.offset);
	}
	free(code);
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
	check_reading(data + 1, size, data[0]);
	return 0;
}
