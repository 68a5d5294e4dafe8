/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What jitframe knows about the kernel functions that put a return hook on and take it off.  See
 * compat/return_hooks.h for return hooks, and docs/return-hooks.md for the whole design.
 *
 * For a few instructions in those functions, the true return address is in neither of the task's
 * lists, and only a register leads to it.  Which register that is depends on the compiler.  So
 * module init reads the functions' machine code, and makes a table of the instructions at which it
 * can prove where the address is.  src/arch/CPU/return_rows.c does the reading.
 */
#ifndef _JF_HOOK_RETURN_CODE_H
#define _JF_HOOK_RETURN_CODE_H

#include <linux/bitops.h>

/* What a function does for return hooks. */
enum jf_role {
	JF_PUSHES_GRAPH_HOOK,	/* function_graph_enter() */
	JF_GRAPH_TRAMPOLINE,	/* return_to_handler */
	JF_POPS_GRAPH_HOOK,	/* ftrace_return_to_handler(), which returns the saved address */
	JF_LINKS_RETHOOK,	/* rethook_hook() and arch_rethook_prepare() */
	JF_RETHOOK_TRAMPOLINE,	/* the trampoline of kretprobes */
	JF_CALLS_TRACERS,	/* code such as ftrace_caller, at a traced function's entry */
};

/* One function that has a role. */
struct jf_return_code {
	unsigned long start, size;
	enum jf_role role;
};

/* Where a value is at some instruction.  The CPU's return_rows.c defines the registers' numbers. */
struct jf_origin {
	u8 reg;
	s16 offset;
};

/* What is known before one instruction runs.  The CPU's return_rows.c says what each role uses. */
struct jf_return_row {
	unsigned long ip;
	s16 slot;
	u8 nr_origins;
	struct jf_origin origins[2];
};

/* A bit for each block of code that is in a function with a role, by the address's low bits. */
#define JF_BLOCK_SHIFT	6
#define JF_NR_BLOCKS	65536

extern unsigned long jf_return_code_blocks[BITS_TO_LONGS(JF_NR_BLOCKS)];

/* The fast test for an interrupted @ip: if this is false, jf_return_code_at() would return NULL. */
static __always_inline bool jf_may_be_return_code(unsigned long ip)
{
	return arch_test_bit((ip >> JF_BLOCK_SHIFT) % JF_NR_BLOCKS, jf_return_code_blocks);
}

const struct jf_return_code *jf_return_code_at(unsigned long ip);
const struct jf_return_row *jf_return_row_at(unsigned long ip);

/* These may be called only during module init, before the unwinder hook is attached. */
const struct jf_return_code *jf_add_return_code_at(enum jf_role role, unsigned long start,
						   unsigned long last_label);
const struct jf_return_code *jf_need_return_code(enum jf_role role, const char *name,
						 const char *last_label);
void jf_add_return_row(const struct jf_return_row *row);
void jf_cannot_read_return_code(const struct jf_return_code *code);
void jf_finish_return_code(void);

#endif /* _JF_HOOK_RETURN_CODE_H */
