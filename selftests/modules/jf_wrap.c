// SPDX-License-Identifier: GPL-2.0
/* A live patch that changes nothing: it passes each call of targets= on to the original. */
#include <linux/ftrace.h>
#include <linux/livepatch.h>
#include <linux/module.h>

#include "lookup.h"

#define EACH_EIGHT(what, n) \
	what(n##0) what(n##1) what(n##2) what(n##3) what(n##4) what(n##5) what(n##6) what(n##7)
#define EACH_SLOT(what)	EACH_EIGHT(what, 0) EACH_EIGHT(what, 01) EACH_EIGHT(what, 02)
#define SLOTS		030

typedef long (*function_t)(long, long, long, long, long, long, long);

DEFINE_LOOKUP();
IMPORT(ftrace_location);

static char *targets[SLOTS];
static unsigned int nr_targets;
module_param_array(targets, charp, &nr_targets, 0444);

static unsigned long calls;
module_param(calls, ulong, 0444);

static function_t originals[SLOTS];

#define DEFINE_WRAPPER(slot)								\
static notrace long wrap_##slot(long a, long b, long c, long d, long e, long f, long g)	\
{											\
	WRITE_ONCE(calls, calls + 1);							\
	return originals[slot](a, b, c, d, e, f, g);					\
}
EACH_SLOT(DEFINE_WRAPPER)

#define NAME_WRAPPER(slot) wrap_##slot,
static const function_t wrappers[SLOTS] = { EACH_SLOT(NAME_WRAPPER) };

static struct klp_func funcs[SLOTS + 1];
static struct klp_object objects[] = { { .funcs = funcs }, {} };
static struct klp_patch patch = { .mod = THIS_MODULE, .objs = objects };

static int __init wrap_init(void)
{
	unsigned int i;

	if (!BIND(ftrace_location))
		return -ENOENT;
	for (i = 0; i < nr_targets; i++) {
		unsigned long site = CALL(ftrace_location)((unsigned long)lookup(targets[i]));

		if (!site)
			return -ENOENT;
		originals[i] = (function_t)(site + MCOUNT_INSN_SIZE);
		funcs[i].old_name = targets[i];
		funcs[i].new_func = wrappers[i];
	}
	return klp_enable_patch(&patch);
}

static void __exit wrap_exit(void)
{
}

module_init(wrap_init);
module_exit(wrap_exit);
MODULE_DESCRIPTION("A live patch that calls the originals, for jitframe's tests");
MODULE_LICENSE("GPL");
MODULE_INFO(livepatch, "Y");
