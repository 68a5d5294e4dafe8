// SPDX-License-Identifier: GPL-2.0
/* Find the unexported symbols by name. */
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

/* The address of vmlinux's symbol @name; 0 if there is none, or several. */
unsigned long jf_lookup_name(const char *name)
{
	struct matches matches = {};

	jf_call(kallsyms_on_each_match_symbol)(count_match, name, &matches);
	return matches.count == 1 ? matches.addr : 0;
}

/* Returns -ENOENT if the module can't do without it. */
int jf_lack_symbol(enum jf_feature features, const char *name)
{
	return jf_turn_off(features, "this kernel lacks the symbol %s, or has several", name);
}

static void *need(const char *name, enum jf_feature features, int *err)
{
	unsigned long addr = jf_lookup_name(name);

	if (!addr)
		*err = jf_lack_symbol(features, name) ?: *err;
	return (void *)addr;
}

/* The lookup function is itself unexported.  Get its address from a kprobe that is never armed. */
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
		pr_err("can't find the symbol %s with a kprobe: %pe\n", probe.symbol_name,
		       ERR_PTR(err));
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

int jf_imports_init(void)
{
	static const long zero;
	int err = find_lookup_function();

	if (err)
		return err;

#define JF_FUNCTION(name, features)	BIND_IF_FOUND(name, need(#name, features, &err))
#define JF_OPTIONAL_FUNCTION(name)	BIND_IF_FOUND(name, (void *)jf_lookup_name(#name))
#define JF_VARIABLE(name, type, features) \
	(jf_kernel.name = need(#name, features, &err) ?: (void *)&zero)
#define JF_OPTIONAL_VARIABLE(name, ...) (jf_kernel.name = (void *)jf_lookup_name(#name))
#include "abi/needs.h"

	return err;
}
