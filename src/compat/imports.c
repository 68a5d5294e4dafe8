// SPDX-License-Identifier: GPL-2.0
/*
 * During module init, look up the unexported kernel functions and variables that abi/needs.h lists,
 * so that the module can use them through jf_call() and jf_kernel.
 */
#include <linux/kprobes.h>

#include "compat/imports.h"

#define JF_FUNCTION(name, ...)		JF_DEFINE_CALL(name)
#define JF_OPTIONAL_FUNCTION(name)	JF_DEFINE_CALL(name)
#include "abi/needs.h"

struct jf_variables jf_kernel __ro_after_init;

struct matches {
	unsigned long addr;
	unsigned int count;
};

static int count_match(void *data, unsigned long addr)
{
	struct matches *matches = data;

	matches->addr = addr;
	matches->count++;
	return 0;
}

/*
 * Return the address of the symbol @name in vmlinux.  Returns 0 if there is no such symbol, and
 * also if there are several, because the right one can't be told from the others.
 */
unsigned long jf_lookup_name(const char *name)
{
	struct matches matches = {};

	jf_call(kallsyms_on_each_match_symbol)(count_match, name, &matches);
	return matches.count == 1 ? matches.addr : 0;
}

/*
 * The lookup of the symbol @name has failed: turn off @features, which need it, and log why.
 * Returns 0, or -ENOENT if @features is JF_ESSENTIAL, which means that module init must fail.
 */
int jf_lack_symbol(enum jf_feature features, const char *name)
{
	return jf_turn_off(features, "this kernel lacks the symbol %s, or has several of that name",
			   name);
}

/*
 * Return the address of the symbol @name.  If it is missing, turn off @features and return NULL.
 * If the module can't work without the symbol, also set *@err.
 */
static void *look_up_required(const char *name, enum jf_feature features, int *err)
{
	unsigned long addr = jf_lookup_name(name);

	if (!addr)
		*err = jf_lack_symbol(features, name) ?: *err;
	return (void *)addr;
}

/*
 * jf_lookup_name() needs kallsyms_on_each_match_symbol(), which is itself unexported.  To get its
 * address, register a disabled kprobe on it by name, and see where the kernel places the kprobe.
 */
static int find_lookup_function(void)
{
	struct kprobe probe = {
		.symbol_name = "kallsyms_on_each_match_symbol",
		.flags = KPROBE_FLAG_DISABLED,
	};
	unsigned long addr;
	int err;

	err = register_kprobe(&probe);
	if (err) {
		pr_err("can't load: registering a kprobe to find the address of %s failed: %pe\n",
		       probe.symbol_name, ERR_PTR(err));
		return err;
	}
	addr = jf_probed_function((unsigned long)probe.addr);
	unregister_kprobe(&probe);
	JF_BIND_CALL(kallsyms_on_each_match_symbol, (void *)addr);
	return 0;
}

#define BIND_IF_FOUND(name, address)			\
	do {						\
		void *found = address;			\
							\
		if (found)				\
			JF_BIND_CALL(name, found);	\
	} while (0)

/*
 * Look up all the functions and variables of abi/needs.h.  Returns 0, or a negative errno if an
 * essential symbol can't be found.  The pointer to a missing JF_VARIABLE is aimed at a constant
 * zero, so reading it is harmless.  Code that takes a lock or walks a list through such a pointer
 * must first check that its feature is on.
 */
int jf_imports_init(void)
{
	static const long zero;
	int err = find_lookup_function();

	if (err)
		return err;

#define JF_FUNCTION(name, features) \
	BIND_IF_FOUND(name, look_up_required(#name, features, &err))
#define JF_OPTIONAL_FUNCTION(name)	BIND_IF_FOUND(name, (void *)jf_lookup_name(#name))
#define JF_VARIABLE(name, type, features) \
	(jf_kernel.name = look_up_required(#name, features, &err) ?: (void *)&zero)
#define JF_OPTIONAL_VARIABLE(name, ...) (jf_kernel.name = (void *)jf_lookup_name(#name))
#include "abi/needs.h"

	jf_kernel.pack_filler = (void *)jf_lookup_name(JF_PACK_FILLER);
	jf_kernel.trampoline_allocator = (void *)jf_lookup_name("arch_alloc_bpf_trampoline");
	return err;
}
