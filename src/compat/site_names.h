/* SPDX-License-Identifier: GPL-2.0 */
/* Plain C: the tool checks a kernel for these too. */
#ifndef _JF_COMPAT_SITE_NAMES_H
#define _JF_COMPAT_SITE_NAMES_H

#include "compat/site_list.h"

static const struct {
	const char *name;
	const char *other;	/* its equivalent in kernels that lack it */
	bool optional;
} jf_site_names[JF_NR_SITES] = {
	[JF_SITE_IS_TEXT]		= { "is_bpf_text_address" },
	[JF_SITE_NAME]			= { "__bpf_address_lookup", "bpf_address_lookup" },
	[JF_SITE_LIST]			= { "arch_kprobe_get_kallsym" },
	[JF_SITE_UNWIND_START]		= { "__unwind_start" },
	[JF_SITE_PROG_JITED]		= { "bpf_prog_fill_jited_linfo" },
	[JF_SITE_PROG_EVENT]		= { "perf_event_bpf_event" },
	[JF_SITE_PROG_FREE]		= { "bpf_jit_free" },
	[JF_SITE_BPF_KSYM_ADD]		= { "bpf_ksym_add" },
	[JF_SITE_TRAMPOLINE_WRITE]	= { "arch_prepare_bpf_trampoline" },
	[JF_SITE_TRAMPOLINE_SEAL]	= { "arch_protect_bpf_trampoline", "set_memory_x" },
	[JF_SITE_PACK_FREE]		= { "text_poke_set" },
	[JF_SITE_BPF_PAGE_FREE]		= { "bpf_jit_free_exec" },
	[JF_SITE_KSYMBOL]		= { "perf_event_ksymbol" },
	[JF_SITE_TEXT_POKE]		= { "perf_event_text_poke" },
	[JF_SITE_KPROBE_ARM]		= { "arch_arm_kprobe" },
	[JF_SITE_KPROBE_REGISTER]	= { "register_kprobe" },
	[JF_SITE_KPROBES_SWITCH]	= { "write_enabled_file_bool", .optional = true },
	[JF_SITE_RMMOD]			= { "__x64_sys_delete_module", .optional = true },
};

#endif /* _JF_COMPAT_SITE_NAMES_H */
