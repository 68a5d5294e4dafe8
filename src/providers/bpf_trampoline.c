// SPDX-License-Identifier: GPL-2.0
/*
 * The provider for BPF trampolines, struct_ops trampolines, the XDP dispatcher, and any other BPF
 * symbol that is not a program.
 *
 * We learn a trampoline's address before the kernel has written its code.  So its region starts
 * with one unknown row, whose reason is JITFRAME_PENDING.  on_finalize() derives the real rows when
 * the kernel has written the code, and before that code first runs.
 */
#include "abi/names.h"
#include "compat/bpf.h"
#include "providers/providers.h"
#include "registry/registry.h"
#include "watch/watch.h"

static const struct jitframe_row unwritten = { .reason = JITFRAME_PENDING };
static const struct jitframe_row unknown = { .reason = JITFRAME_UNSPECIFIED };

/*
 * Another module may register a region for its own code, and then give that code a BPF symbol with
 * bpf_ksym_add().  Return true if @ksym is such a symbol, so that we leave the module's region
 * alone.
 */
static bool names_a_third_partys_region(const struct bpf_ksym *ksym)
{
	struct jitframe_info info;

	return !jitframe_query(ksym->start, &info) && info.owner != THIS_MODULE &&
	       info.start == ksym->start && info.size == ksym->end - ksym->start;
}

/* Add a region for @ksym, a BPF symbol that is not a program.  Its name tells us its kind. */
static void add_image(const struct bpf_ksym *ksym, enum jf_context context)
{
	enum jf_feature feature = JF_TRAMPOLINES;
	struct jitframe_desc desc = {
		.name = ksym->name,
		.start = ksym->start,
		.size = ksym->end - ksym->start,
		.flags = JITFRAME_LISTED | JITFRAME_HARDENED,
	};
	/*
	 * The kernel rewrites the XDP dispatcher often, but the code only ever compares and jumps.
	 *
	 * A trampoline may start directly after the dispatcher, and ftrace may enter that
	 * trampoline by returning to its first byte.  find_return() can unwind such a frame only if
	 * it knows that the dispatcher doesn't end with a call.  So the second row marks the
	 * dispatcher's last byte as padding.
	 */
	const struct jitframe_row dispatcher[] = {
		jf_frameless_row,
		{ .offset = desc.size - 1, .reason = JITFRAME_NOT_CODE },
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
		desc.rows = dispatcher;
	} else if (jf_is_preamble(ksym->name)) {
		feature = JF_PROGRAMS;
		desc.kind = JF_KIND_BPF_OTHER;
		/*
		 * The preamble only checks the type hash of an indirect call, and makes no frame.
		 */
		desc.rows = &jf_frameless_row;
	} else {
		if (names_a_third_partys_region(ksym))
			return;
		desc.kind = JF_KIND_BPF_OTHER;
		desc.rows = &unknown;
	}
	desc.nr_rows = desc.rows == dispatcher ? ARRAY_SIZE(dispatcher) : !!desc.rows;
	/* A trampoline that a scan finds may be finalized already, so derive its rows now. */
	if (jf_provide(&desc, feature, context) && desc.rows == &unwritten &&
	    context != JF_AT_BIRTH)
		jf_provider_derive(desc.start);
}

/* At the entry of bpf_ksym_add(ksym).  Programs are left to bpf_prog.c. */
static void on_ksym_add(struct ftrace_regs *call)
{
	const struct bpf_ksym *ksym = (void *)jf_arg(call, 0);

	if (!ksym->prog)
		add_image(ksym, JF_AT_BIRTH);
}

/*
 * Add a region for the struct_ops trampoline from @start to just before @end.  Some kernels add a
 * symbol for the trampoline later, and on_ksym_add() then gives the region that symbol's name.
 */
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
	return !jitframe_query(addr, info) && jf_is_struct_ops(info);
}

/*
 * At the entry of arch_prepare_bpf_trampoline(im, image, image_end, ...).  A tracing trampoline has
 * its address in im->image, and on_ksym_add() has added its region already.  Any other call writes
 * the trampoline for one member of a struct_ops map.
 */
static void on_write(struct ftrace_regs *call)
{
	const struct bpf_tramp_image *image = (void *)jf_arg(call, 0);
	unsigned long start = jf_arg(call, 1), limit = jf_arg(call, 2);
	struct jitframe_info last;
	bool shared;

	if (image && image->image)
		return;

	/*
	 * Older kernels pass the end of the page as image_end, so the previous member's region
	 * reaches over this member.  Replace that region with one that ends where this member
	 * starts.
	 */
	shared = is_struct_ops(start, &last) && last.start < start;
	jitframe_unregister_range(THIS_MODULE, start, limit - start);
	if (shared)
		add_struct_ops(last.start, start, JF_AT_BIRTH);
	add_struct_ops(start, limit, JF_AT_BIRTH);
}

/* Return the start of the first region that starts at or above @addr, or 0 if there is none. */
static unsigned long next_start(unsigned long addr)
{
	const struct jf_region *region;

	rcu_read_lock();
	region = jf_registry_next(addr);
	addr = region ? region->start : 0;
	rcu_read_unlock();
	return addr;
}

/*
 * At the entry of the function that the kernel calls when it has written a trampoline:
 * arch_protect_bpf_trampoline(), or on older kernels set_memory_rox() or set_memory_x().  The first
 * argument is the address of one tracing trampoline, or of a page of struct_ops trampolines.  The
 * set_memory_*() functions are also called for unrelated memory, where we find no trampoline's
 * region.
 */
static void on_finalize(struct ftrace_regs *call)
{
	unsigned long start = jf_arg(call, 0), addr;
	struct jitframe_info info;

	if (is_trampoline(start, &info) && (info.flags & JITFRAME_AT_ENTRY)) {
		jf_provider_derive(info.start);
		jf_note_site_report(JF_TRAMPOLINES);
		return;
	}
	/*
	 * Search the whole page rather than stop at the first gap: a member has no region if
	 * allocating one failed.
	 */
	for (addr = start; (addr = next_start(addr)) - start < PAGE_SIZE; addr++) {
		if (is_struct_ops(addr, &info)) {
			jf_provider_derive(addr);
			jf_note_site_report(JF_STRUCT_OPS);
		}
	}
}

/*
 * At the entry of bpf_jit_free_exec(addr).  On kernels that don't keep trampolines in packs, this
 * frees the page of one tracing trampoline, or of one struct_ops map's trampolines.
 */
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

/*
 * Add the trampoline of one struct_ops member, which a scan has found in its map.  @end is the
 * entry point of the next member, or the end of the page.  With control-flow integrity the next
 * member's region may begin with a preamble before @end, and this region must then end there.
 */
static void scan_struct_ops(unsigned long start, unsigned long end)
{
	struct jitframe_info next;

	/*
	 * With kCFI on arm64, a type hash precedes each member's entry point.  The kernel's symbol
	 * for the member starts at that hash, so make the region start there too.
	 */
	start -= jf_struct_ops_hash_size();
	if (!PAGE_ALIGNED(end))
		end -= jf_struct_ops_hash_size();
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
