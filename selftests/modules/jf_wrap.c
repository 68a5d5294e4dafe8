// SPDX-License-Identifier: GPL-2.0
/*
 * jf_wrap.ko is a live patch that changes no behaviour.  It replaces each function that the
 * parameter targets= names with a wrapper, which counts the call and then calls the original
 * function just past its ftrace site.
 */
#include <linux/ftrace.h>
#include <linux/livepatch.h>
#include <linux/module.h>

#include "lookup.h"

#define SLOTS	24

typedef long (*function_t)(long, long, long, long, long, long, long);

DEFINE_LOOKUP();
IMPORT(ftrace_location);

static char *targets[SLOTS];
static unsigned int nr_targets;
module_param_array(targets, charp, &nr_targets, 0444);

static unsigned long calls;
module_param(calls, ulong, 0444);

static function_t originals[SLOTS];

#define WRAPPER(slot)									\
static notrace __nocfi long wrap_##slot(long a, long b, long c, long d, long e, long f,	\
					long g)						\
{											\
	WRITE_ONCE(calls, calls + 1);							\
	return originals[slot](a, b, c, d, e, f, g);					\
}

WRAPPER(0) WRAPPER(1) WRAPPER(2) WRAPPER(3) WRAPPER(4) WRAPPER(5) WRAPPER(6) WRAPPER(7)
WRAPPER(8) WRAPPER(9) WRAPPER(10) WRAPPER(11) WRAPPER(12) WRAPPER(13) WRAPPER(14) WRAPPER(15)
WRAPPER(16) WRAPPER(17) WRAPPER(18) WRAPPER(19) WRAPPER(20) WRAPPER(21) WRAPPER(22) WRAPPER(23)

static const function_t wrappers[SLOTS] = {
	wrap_0, wrap_1, wrap_2, wrap_3, wrap_4, wrap_5, wrap_6, wrap_7,
	wrap_8, wrap_9, wrap_10, wrap_11, wrap_12, wrap_13, wrap_14, wrap_15,
	wrap_16, wrap_17, wrap_18, wrap_19, wrap_20, wrap_21, wrap_22, wrap_23,
};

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
