// SPDX-License-Identifier: GPL-2.0
/*
 * User-space versions of the module's lookups that jf_read_ahead() calls.  They answer from the
 * global text, which each test fills in.
 */
#include <stdlib.h>
#include <string.h>
#include <arch/compiled.h>

#include "functions.h"

struct text text;

static int compare(const void *at, const void *entry)
{
	const struct jf_function *function = entry;

	return (const u8 *)at < function->start ? -1 : (const u8 *)at >= function->end;
}

bool jf_find_function(const u8 *at, struct jf_function *function)
{
	const struct jf_function *found;

	found = bsearch(at, text.functions, text.count, sizeof(*found), compare);
	if (found)
		*function = *found;
	return found;
}

unsigned int jf_unprobe(const u8 *at, u8 *plain)
{
	if (at == text.probed)
		memcpy(plain, text.displaced, text.nr_displaced);
	return at == text.probed ? text.nr_displaced : 0;
}

bool jf_is_return_thunk(const u8 *at)
{
	return at == text.return_thunk;
}

bool jf_is_called_without_frame(const u8 *callee)
{
	return callee == text.bit_counters[0] || callee == text.bit_counters[1];
}

static struct jf_answer read_with(const u8 *pc, enum jf_proof without_site)
{
	struct jf_function function;

	if (!jf_find_function(pc, &function))
		return (struct jf_answer){ JF_OUTSIDE };
	return jf_read_ahead(pc, &function, function.site ? JF_ONE_PATH : without_site);
}

struct jf_answer read_ahead(const u8 *pc)
{
	return read_with(pc, JF_ALL_PATHS);
}

struct jf_answer read_one_path(const u8 *pc)
{
	return read_with(pc, JF_ONE_PATH);
}
