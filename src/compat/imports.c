// SPDX-License-Identifier: GPL-2.0
/* Find the unexported symbols by name. */
#include <linux/kprobes.h>

#include "compat/imports.h"

#define JF_FUNCTION(name) DEFINE_STATIC_CALL_NULL(jf_##name, name)
#include "compat/functions.h"

DEFINE_STATIC_CALL_RET0(jf_bpf_has_frame_pointer, *(bool (*)(unsigned long))NULL);
DEFINE_STATIC_CALL_NULL(jf_kallsyms_on_each_match_symbol, kallsyms_on_each_match_symbol);

struct jf_variables jf_kernel __ro_after_init;

struct matches {
	unsigned long addr;
	unsigned int count;
};

static int note_match(void *data, unsigned long addr)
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

	jf_call(kallsyms_on_each_match_symbol)(note_match, name, &matches);
	return matches.count == 1 ? matches.addr : 0;
}

static void *need(const char *name, int *err)
{
	unsigned long addr = jf_lookup_name(name);

	if (!addr) {
		pr_err("this kernel lacks the symbol %s, or has several\n", name);
		*err = -ENOENT;
	}
	return (void *)addr;
}

/* A kprobe that is never armed finds the function that finds the rest. */
static int find_finder(void)
{
	struct kprobe probe = {
		.symbol_name = "kallsyms_on_each_match_symbol",
		.flags = KPROBE_FLAG_DISABLED,
	};
	char symbol[KSYM_SYMBOL_LEN];
	unsigned long addr;
	int err;

	err = register_kprobe(&probe);
	if (err) {
		pr_err("can't find the symbol %s with a kprobe: %pe\n", probe.symbol_name,
		       ERR_PTR(err));
		return err;
	}
	addr = (unsigned long)probe.addr;
	unregister_kprobe(&probe);

	/* The probe lies after any ENDBR, and call-depth tracking needs the true start. */
	sprint_symbol(symbol, addr);
	if (strstr(symbol, "+0x4/"))
		addr -= 4;
	static_call_update(jf_kallsyms_on_each_match_symbol, (void *)addr);
	return 0;
}

static int check_options(void)
{
	const char *missing;

	if (!IS_ENABLED(CONFIG_KALLSYMS_ALL))
		missing = "CONFIG_KALLSYMS_ALL";
	else if (!IS_ENABLED(CONFIG_OPTPROBES))
		missing = "CONFIG_OPTPROBES";
	else
		return 0;
	pr_err("this kernel lacks %s\n", missing);
	return -EOPNOTSUPP;
}

#define FIND_VARIABLE(name)	(jf_kernel.name = need(#name, &err))

int jf_imports_init(void)
{
	int err = check_options() ?: find_finder();
	unsigned long optional;

	if (err)
		return err;

#define JF_FUNCTION(name) static_call_update(jf_##name, need(#name, &err))
#include "compat/functions.h"

	optional = jf_lookup_name("bpf_has_frame_pointer");
	if (optional)
		static_call_update(jf_bpf_has_frame_pointer, (void *)optional);

#define JF_VARIABLE(name) FIND_VARIABLE(name)
#include "compat/variables.h"

	if (IS_ENABLED(CONFIG_LIVEPATCH)) {
		FIND_VARIABLE(klp_mutex);
		FIND_VARIABLE(klp_transition_patch);
	}
	return err;
}
