// SPDX-License-Identifier: GPL-2.0
/*
 * The table of the kernel functions that handle return hooks, and of the rows for their
 * instructions: see return_code.h.  Module init fills the table, and it never changes afterwards.
 */
#include <linux/bsearch.h>
#include <linux/sort.h>

#include "compat/kallsyms.h"
#include "hook/return_code.h"

unsigned long jf_return_code_blocks[BITS_TO_LONGS(JF_NR_BLOCKS)] __ro_after_init;

static struct jf_return_code functions[16] __ro_after_init;
static struct jf_return_row rows[256] __ro_after_init;
static unsigned int nr_functions __ro_after_init, nr_rows __ro_after_init;

/* Return the function with a role that contains @ip, or NULL. */
const struct jf_return_code *jf_return_code_at(unsigned long ip)
{
	const struct jf_return_code *code;

	if (!jf_may_be_return_code(ip))
		return NULL;
	for (code = functions; code < functions + nr_functions; code++)
		if (ip - code->start < code->size)
			return code;
	return NULL;
}

static int compare_rows(const void *a, const void *b)
{
	const struct jf_return_row *first = a, *second = b;

	return (first->ip > second->ip) - (first->ip < second->ip);
}

/* Return the row for the instruction at @ip, or NULL if nothing is known there. */
const struct jf_return_row *jf_return_row_at(unsigned long ip)
{
	const struct jf_return_row wanted = { .ip = ip };

	if (!jf_has(JF_RETURN_HOOKS))
		return NULL;
	return __inline_bsearch(&wanted, rows, nr_rows, sizeof(*rows), compare_rows);
}

/*
 * Add the function at @start to the table, with @role, and return its entry.  Returns NULL if
 * @start is 0.  kallsyms ends an assembly function at its first inner label, so for such a
 * function, @last_label is the address of the last one.  Otherwise it is 0.
 */
const struct jf_return_code *jf_add_return_code_at(enum jf_role role, unsigned long start,
						   unsigned long last_label)
{
	const unsigned long end = start ? jf_symbol_end(last_label ?: start) : 0;
	unsigned long block;

	if (end <= start || WARN_ON(nr_functions == ARRAY_SIZE(functions)))
		return NULL;
	for (block = start >> JF_BLOCK_SHIFT; block <= (end - 1) >> JF_BLOCK_SHIFT; block++)
		__set_bit(block % JF_NR_BLOCKS, jf_return_code_blocks);
	functions[nr_functions] = (struct jf_return_code){ start, end - start, role };
	return &functions[nr_functions++];
}

/* Like jf_add_return_code_at(), by name.  If the kernel lacks @name, turn the feature off. */
const struct jf_return_code *jf_need_return_code(enum jf_role role, const char *name,
						 const char *last_label)
{
	const struct jf_return_code *code;

	code = jf_add_return_code_at(role, jf_symbol_start(name),
				     last_label ? jf_symbol_start(last_label) : 0);
	if (!code)
		jf_lack_symbol(JF_RETURN_HOOKS, name);
	return code;
}

void jf_add_return_row(const struct jf_return_row *row)
{
	if (nr_rows < ARRAY_SIZE(rows))
		rows[nr_rows++] = *row;
	else
		jf_turn_off(JF_RETURN_HOOKS, "the kernel's code for return hooks is too long");
}

/* @code doesn't have the form that the CPU's return_rows.c can follow: turn the feature off. */
void jf_cannot_read_return_code(const struct jf_return_code *code)
{
	jf_turn_off(JF_RETURN_HOOKS, "jitframe can't follow the machine code of %ps",
		    (void *)code->start);
}

/* Add the functions that need no rows on any CPU, and prepare the table for lookups. */
void jf_finish_return_code(void)
{
	/* The first function's name depends on the kernel, and the compiler may inline the last. */
	static const char *const pushers[] = {
		"function_graph_enter", "function_graph_enter_regs", "ftrace_push_return_trace",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(pushers); i++)
		jf_add_return_code_at(JF_PUSHES_GRAPH_HOOK, jf_symbol_start(pushers[i]), 0);
	sort(rows, nr_rows, sizeof(*rows), compare_rows, NULL);
}
