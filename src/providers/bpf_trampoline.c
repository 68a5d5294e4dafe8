// SPDX-License-Identifier: GPL-2.0
/*
 * BPF trampolines, struct_ops trampolines and the XDP dispatcher.
 *
 * A trampoline's place is known before its code is written.  It is registered
 * as unknown, and gets its rows when the kernel finalizes it, before its first run.
 */
#include "abi/names.h"
#include "compat/bpf.h"
#include "providers/providers.h"
#include "registry/registry.h"
#include "watch/watch.h"

static const struct jitframe_row unwritten = { .reason = JITFRAME_PENDING };
static const struct jitframe_row unknown = { .reason = JITFRAME_UNSPECIFIED };

/* A third party may give the code that it has registered a BPF symbol, by bpf_ksym_add(). */
static bool names_a_third_partys_region(const struct bpf_ksym *ksym)
{
	struct jitframe_info info;

	return !jitframe_query(ksym->start, &info) && info.owner != THIS_MODULE &&
	       info.start == ksym->start && info.size == ksym->end - ksym->start;
}

static void add_image(const struct bpf_ksym *ksym, enum jf_context context)
{
	enum jf_feature feature = JF_TRAMPOLINES;
	struct jitframe_desc desc = {
		.name = ksym->name,
		.start = ksym->start,
		.size = ksym->end - ksym->start,
		.flags = JITFRAME_LISTED | JITFRAME_HARDENED,
	};

	if (strstarts(ksym->name, "bpf_trampoline_")) {
		desc.kind = JF_KIND_BPF_TRAMPOLINE;
		desc.code = JITFRAME_CODE_BPF_TRAMPOLINE;
		desc.flags |= JITFRAME_AT_ENTRY;
		desc.rows = &unwritten;
	} else if (strstarts(ksym->name, "bpf__")) {
		feature = JF_STRUCT_OPS;
		desc.kind = JF_KIND_BPF_STRUCT_OPS;
		desc.code = JITFRAME_CODE_BPF_TRAMPOLINE;
	} else if (strstarts(ksym->name, "bpf_dispatcher_")) {
		desc.kind = JF_KIND_BPF_DISPATCHER;
		/* It only compares and jumps, however often it is rewritten. */
		desc.rows = &jf_frameless_row;
	} else if (jf_is_preamble(ksym->name)) {
		feature = JF_PROGRAMS;
		desc.kind = JF_KIND_BPF_OTHER;
		/* The preamble only checks its caller's type, and makes no frame. */
		desc.rows = &jf_frameless_row;
	} else {
		if (names_a_third_partys_region(ksym))
			return;
		desc.kind = JF_KIND_BPF_OTHER;
		desc.rows = &unknown;
	}
	desc.nr_rows = !!desc.rows;
	if (jf_provide(&desc, feature, context) && desc.rows == &unwritten &&
	    context != JF_AT_BIRTH)
		jf_provider_derive(desc.start);
}

static void on_ksym_add(struct ftrace_regs *call)
{
	const struct bpf_ksym *ksym = (void *)jf_arg(call, 0);

	if (!ksym->prog)
		add_image(ksym, JF_AT_BIRTH);
}

/* If the kernel later adds a symbol for it, on_ksym_add() gives the region that name. */
static void add_struct_ops(unsigned long start, unsigned long end, enum jf_context context)
{
	struct jitframe_desc desc = {
		.kind = JF_KIND_BPF_STRUCT_OPS,
		.name = "bpf_struct_ops_trampoline",
		.start = start,
		.size = end - start,
		.rows = context == JF_AT_BIRTH ? &unwritten : NULL,
		.nr_rows = context == JF_AT_BIRTH,
		.code = JITFRAME_CODE_BPF_TRAMPOLINE,
	};

	jf_provide(&desc, JF_STRUCT_OPS, context);
}

static bool is_trampoline(unsigned long addr, struct jitframe_info *info)
{
	return !jitframe_query(addr, info) && info->owner == THIS_MODULE &&
	       info->code == JITFRAME_CODE_BPF_TRAMPOLINE;
}

static bool is_struct_ops(unsigned long addr, struct jitframe_info *info)
{
	return is_trampoline(addr, info) && !(info->flags & JITFRAME_AT_ENTRY);
}

/* Only a struct_ops trampoline is written without a bpf_tramp_image that has its address. */
static void on_write(struct ftrace_regs *call)
{
	const struct bpf_tramp_image *image = (void *)jf_arg(call, 0);
	unsigned long start = jf_arg(call, 1), limit = jf_arg(call, 2);
	struct jitframe_info last;
	bool shared;

	if (image && image->image)
		return;

	/* Older kernels give the page's end as the limit: cut the previous member short. */
	shared = is_struct_ops(start, &last) && last.start < start;
	jitframe_unregister_range(THIS_MODULE, start, limit - start);
	if (shared)
		add_struct_ops(last.start, start, JF_AT_BIRTH);
	add_struct_ops(start, limit, JF_AT_BIRTH);
}

/* Where the first region at or above @addr starts, or 0. */
static unsigned long next_start(unsigned long addr)
{
	const struct jf_region *region;

	rcu_read_lock();
	region = jf_registry_next(addr);
	addr = region ? region->start : 0;
	rcu_read_unlock();
	return addr;
}

/* The argument is one trampoline, a page of struct_ops members, or none of our business. */
static void on_finalize(struct ftrace_regs *call)
{
	unsigned long start = jf_arg(call, 0), addr;
	struct jitframe_info info;

	if (is_trampoline(start, &info) && (info.flags & JITFRAME_AT_ENTRY)) {
		jf_provider_derive(info.start);
		jf_note_site_report(JF_TRAMPOLINES);
		return;
	}
	/* A member has no region if there was no memory for it. */
	for (addr = start; (addr = next_start(addr)) - start < PAGE_SIZE; addr++) {
		if (is_struct_ops(addr, &info)) {
			jf_provider_derive(addr);
			jf_note_site_report(JF_STRUCT_OPS);
		}
	}
}

/* The death of trampolines that have a page of their own. */
static void on_page_free(struct ftrace_regs *call)
{
	jf_report_death(JF_SITE_BPF_PAGE_FREE, jf_arg(call, 0), PAGE_SIZE);
}

static void watch(void)
{
	jf_sites_watch(JF_SITE_BPF_KSYM_ADD, on_ksym_add);
	jf_sites_watch(JF_SITE_TRAMPOLINE_WRITE, on_write);
	jf_sites_watch(JF_SITE_TRAMPOLINE_FINALIZE, on_finalize);
	if (!jf_bpf_packs_trampolines())
		jf_sites_watch(JF_SITE_BPF_PAGE_FREE, on_page_free);
}

static void scan_image(const struct bpf_ksym *ksym)
{
	add_image(ksym, JF_IN_ATOMIC_SCAN);
}

/* @end is where the next member is called.  Its symbol may begin with a preamble before that. */
static void scan_struct_ops(unsigned long start, unsigned long end)
{
	struct jitframe_info next;

	if (is_struct_ops(end - 1, &next) && next.start > start)
		end = next.start;
	add_struct_ops(start, end, JF_IN_SCAN);
}

static void scan(void)
{
	jf_each_bpf_image(scan_image);
	jf_each_struct_ops(scan_struct_ops);
}

const struct jf_provider jf_bpf_trampoline_provider = { .watch = watch, .scan = scan };
