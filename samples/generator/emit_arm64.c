// SPDX-License-Identifier: GPL-2.0
/*
 * The sample's generated code for arm64: a function that signs its return address, makes a frame
 * record, and calls the callback.  See emit.h.
 */
#include <linux/string.h>

#include "emit.h"

#define FRAME	32

static void emit(struct emitter *e, u32 instruction)
{
	memcpy(e->code + e->size, &instruction, sizeof(instruction));
	e->size += sizeof(instruction);
}

/* Append @row, which describes the stack from the next instruction that is emitted onwards. */
static void add_row(struct emitter *e, struct jitframe_row row)
{
	row.offset = e->size;
	e->rows[e->nr_rows++] = row;
}

int emit_function(struct emitter *e, void (*callback)(struct seq_file *m), bool wrong)
{
	const u8 link = wrong ? JITFRAME_ROW_RA_X9 : JITFRAME_ROW_RA_X30;

	e->class = JITFRAME_CODE_THEN_DATA;
	add_row(e, (struct jitframe_row){ .base = JITFRAME_SP, .flags = link });
	emit(e, 0xd503233f);	/* paciasp, which is also a BTI landing pad */
	emit(e, 0xa9be7bfd);	/* stp x29, x30, [sp, #-32]! */
	add_row(e, (struct jitframe_row){ .base = JITFRAME_SP, .cfa = FRAME, .flags = link });
	emit(e, 0x910003fd);	/* mov x29, sp */
	add_row(e, (struct jitframe_row){ .base = JITFRAME_BP, .cfa = FRAME, .bp = -FRAME });
	emit(e, 0x580000b0);	/* ldr x16, 1f */
	emit(e, 0xd63f0200);	/* blr x16 */
	emit(e, 0xa8c27bfd);	/* ldp x29, x30, [sp], #32 */
	add_row(e, (struct jitframe_row){ .base = JITFRAME_SP, .flags = link });
	emit(e, 0xd50323bf);	/* autiasp */
	emit(e, 0xd65f03c0);	/* ret */
	add_row(e, (struct jitframe_row){ .reason = JITFRAME_NOT_CODE });
	memcpy(e->code + e->size, &callback, sizeof(callback));	/* 1: */
	e->size += sizeof(callback);
	return 0;
}
