/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the test modules find and call unexported kernel symbols.  They share no code with src/, so
 * that a bug there can't affect the tests in the same way.
 */
#ifndef _JFT_LOOKUP_H
#define _JFT_LOOKUP_H

#include <linux/ftrace.h>
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/static_call.h>

#include "calls.h"

/*
 * To call an unexported function, put IMPORT(name) at file scope, run BIND(name) once, and then use
 * CALL(name)(arguments).  BIND() yields NULL if the kernel lacks the function.
 */
#define IMPORT(name)	DEFINE_STATIC_CALL_NULL(jft_##name, name)
#define CALL(name)	static_call(jft_##name)
#define BIND(name)						\
({								\
	void *found = lookup(#name);				\
								\
	if (found)						\
		static_call_update(jft_##name, found);		\
	else							\
		pr_err("%s: no %s\n", KBUILD_MODNAME, #name);	\
	found;							\
})

/* Exactly one source file of each module must have DEFINE_LOOKUP(), which lookup() needs. */
#define DEFINE_LOOKUP()	IMPORT(kallsyms_lookup_name)
DECLARE_STATIC_CALL(jft_kallsyms_lookup_name, kallsyms_lookup_name);

static inline void *lookup(const char *name)
{
	struct kprobe probe = {
		.symbol_name = "kallsyms_lookup_name",
		.flags = KPROBE_FLAG_DISABLED,
	};

	if (!static_call_query(jft_kallsyms_lookup_name)) {
		if (register_kprobe(&probe))
			return NULL;
		unregister_kprobe(&probe);
		static_call_update(jft_kallsyms_lookup_name, probed_function(&probe));
	}
	return (void *)CALL(kallsyms_lookup_name)(name);
}

/*
 * Add the function @name to the filter of @ops, by address.  ftrace_set_filter() would compare
 * @name with the name of every traceable function, which takes a second in a test guest.
 */
static inline int add_to_filter(struct ftrace_ops *ops, const char *name)
{
	return ftrace_set_filter_ip(ops, (unsigned long)lookup(name), 0, 0);
}

#endif /* _JFT_LOOKUP_H */
