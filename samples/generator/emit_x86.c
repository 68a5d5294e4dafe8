// SPDX-License-Identifier: GPL-2.0
/*
 * The sample's generated code for x86-64: a function that sets up no frame pointer, and calls the
 * callback.  See emit.h.
 */
#include <linux/string.h>
#include <asm/cpufeature.h>

#include "emit.h"

/*
 * Append a row which says that, from the next instruction that is emitted onwards, the caller's
 * stack pointer (the CFA) is @depth bytes above rsp.
 */
static void add_row(struct emitter *e, int depth)
{
	e->rows[e->nr_rows++] = (struct jitframe_row){
		.offset = e->size,
		.base = JITFRAME_SP,
		.cfa = depth,
	};
}

/*
 * Append @size bytes of code.  @pushed is the number of bytes by which the instruction grows the
 * stack, and is negative if it shrinks the stack.  If rsp changes, append a row for the new depth.
 */
static void emit(struct emitter *e, const void *bytes, size_t size, int pushed)
{
	memcpy(e->code + e->size, bytes, size);
	e->size += size;
	if (pushed)
		add_row(e, e->rows[e->nr_rows - 1].cfa + pushed);
}

int emit_function(struct emitter *e, void (*callback)(struct seq_file *m), bool wrong)
{
	int locals = wrong ? 16 : 24;

	if (IS_ENABLED(CONFIG_FINEIBT) && cpu_feature_enabled(X86_FEATURE_IBT)) {
		pr_err("%s: the sample's indirect call would fail FineIBT's check; use a kernel built without CONFIG_FINEIBT\n",
		       KBUILD_MODNAME);
		return -EOPNOTSUPP;
	}
	e->class = JITFRAME_CODE_PLAIN;
	add_row(e, 8);				/* the return address */
	emit(e, "\xf3\x0f\x1e\xfa", 4, 0);	/* endbr64 */
	emit(e, "\x53", 1, 8);			/* push %rbx */
	emit(e, "\x48\x83\xec\x18", 4, locals);	/* sub $24, %rsp */
	emit(e, "\x48\xbb", 2, 0);		/* movabs $callback, %rbx */
	emit(e, &callback, 8, 0);
	emit(e, "\xff\xd3", 2, 0);		/* call *%rbx */
	emit(e, "\x48\x83\xc4\x18", 4, -locals);	/* add $24, %rsp */
	emit(e, "\x5b", 1, -8);			/* pop %rbx */
	emit(e, "\xc3", 1, 0);			/* ret */
	return 0;
}
