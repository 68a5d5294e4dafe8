// SPDX-License-Identifier: GPL-2.0
/*
 * The provider for BPF programs, their subprograms, and classic filters (those of seccomp and of
 * sockets).  The on_*() functions run at the entry of the kernel functions that report the birth or
 * the death of such code.  scan() finds the code that exists already.
 */
#include <linux/filter.h>

#include "abi/names.h"
#include "compat/bpf.h"
#include "providers/providers.h"
#include "watch/watch.h"

/* Add the region for @func, which is either @prog itself or one of its subprograms. */
static void add_func(const struct bpf_prog *prog, const struct bpf_prog *func,
		     enum jf_context context)
{
	char name[sizeof("bpf_prog__") + 2 * BPF_TAG_SIZE + BPF_OBJ_NAME_LEN];
	struct jitframe_desc desc = {
		.kind = JF_KIND_BPF_PROG,
		.name = func->aux->ksym.name,
		.start = (unsigned long)func->bpf_func,
		.size = func->jited_len,
		.code = JITFRAME_CODE_BPF_PROG,
		.flags = JITFRAME_LISTED | JITFRAME_HARDENED,
		.id = prog->aux->id,
	};

	/*
	 * A program whose loader lacked CAP_BPF is not in kallsyms, and has no name there.  Give it
	 * the name that the kernel would have given it.
	 */
	if (list_empty(&func->aux->ksym.lnode)) {
		snprintf(name, sizeof(name), "bpf_prog_%*phN%s%s", BPF_TAG_SIZE, func->tag,
			 prog->aux->name[0] ? "_" : "", prog->aux->name);
		desc.name = name;
		desc.flags = 0;
	}
	jf_provide(&desc, JF_PROGRAMS, context);
}

static void add_prog(const struct bpf_prog *prog, enum jf_context context)
{
	u32 i;

	if (!prog->jited || !prog->jited_len)
		return;
	/* aux->func[0] has the same code as @prog itself, so the loop starts at 1. */
	add_func(prog, prog, context);
	for (i = 1; i < jf_bpf_nr_funcs(prog->aux); i++)
		add_func(prog, prog->aux->func[i], context);
}

/* Returns true if a region was added.  A scan passes NULL for @filter, and fills that in later. */
static bool add_classic(const void *start, size_t size, const struct jf_filter *filter,
			enum jf_context context)
{
	struct jitframe_desc desc = {
		.kind = JF_KIND_BPF_CLASSIC,
		.name = "bpf_classic_filter",
		.start = (unsigned long)start,
		.size = size,
		.code = JITFRAME_CODE_BPF_PROG,
	};

	return jf_provide_with(&desc, filter, JF_FILTERS, context);
}

/*
 * At the entry of perf_event_bpf_event(prog, type, flags).  At PERF_BPF_EVENT_PROG_LOAD the program
 * has its names and its id, but its loader has no file descriptor with which to run it yet.  At
 * PERF_BPF_EVENT_PROG_UNLOAD it still has the id and the BTF that jf_keep_lines() needs.
 */
static void on_prog_event(struct ftrace_regs *call)
{
	if ((u32)jf_arg(call, 1) == PERF_BPF_EVENT_PROG_LOAD)
		add_prog((void *)jf_arg(call, 0), JF_AT_BIRTH);
	else if ((u32)jf_arg(call, 1) == PERF_BPF_EVENT_PROG_UNLOAD)
		jf_keep_lines((void *)jf_arg(call, 0));
}

/*
 * At the entry of bpf_prog_fill_jited_linfo(prog, ...), which the JIT calls as it finishes.  This
 * is where we learn of a classic filter, for which the kernel never calls perf_event_bpf_event().
 */
static void on_jited(struct ftrace_regs *call)
{
	const struct bpf_prog *prog = (void *)jf_arg(call, 0);
	struct jf_filter filter;

	if (!bpf_prog_was_classic(prog))
		return;
	jf_describe_new_filter(&filter, prog);
	add_classic(prog->bpf_func, prog->jited_len, &filter, JF_AT_BIRTH);
}

/*
 * The kernel calls bpf_jit_free() for each image: a program's, or that of one subprogram, hidden
 * or not.  An image that is too large for a pack never reaches on_pack_free(), so all its regions
 * must die here.  With FineIBT there are two: the code's, and that of the __cfi_ preamble, which
 * ends at bpf_func.  The byte before bpf_func can't belong to a neighbour, because every image
 * begins with a struct bpf_binary_header.
 */
static void on_prog_free(struct ftrace_regs *call)
{
	const struct bpf_prog *prog = (void *)jf_arg(call, 0);

	if (prog->jited)
		jf_report_death(JF_SITE_PROG_FREE, (unsigned long)prog->bpf_func - 1,
				(size_t)prog->jited_len + 1);
}

/*
 * At the entry of the function that fills a freed part of a pack with traps: text_poke_set() on
 * x86-64, and bpf_arch_text_invalidate() on arm64.  All code in a pack dies here, including
 * trampolines.
 *
 * A scan may find a filter in its pack after on_prog_free() has removed its region, and add the
 * region again.  The scan holds pack_mutex, and so does our caller, so this handler runs later and
 * removes that region.  We can't tell whether that has happened, so always tell a running audit not
 * to count the filters that it has added.
 */
static void on_pack_free(struct ftrace_regs *call)
{
	jf_report_death(JF_SITE_PACK_FREE, jf_arg(call, 0), jf_freed_size(call));
	jf_note_site_report(JF_FILTERS);
}

static void watch(void)
{
	jf_sites_watch(JF_SITE_PROG_EVENT, on_prog_event);
	jf_sites_watch(JF_SITE_PROG_JITED, on_jited);
	jf_sites_watch(JF_SITE_PROG_FREE, on_prog_free);
	jf_sites_watch(JF_SITE_PACK_FREE, on_pack_free);
}

static void scan_prog(const struct bpf_prog *prog)
{
	add_prog(prog, JF_IN_SCAN);
}

/* Set when a scan has added a filter, whose process has then still to be found. */
static atomic_t found_filters;

/*
 * Classic filters are on none of the kernel's lists, so we look for them in the packs from which
 * the JIT allocates.  @start is a place in a pack where an image may begin, and @room is the number
 * of allocated bytes from there on.  Add a region if the image is a classic filter that has none.
 * Returns how many bytes to step over, or 0 if nothing at @start is recognised.
 */
static size_t scan_image(const u8 *start, size_t room)
{
	const struct bpf_binary_header *header = (const void *)start;
	struct jitframe_info known;
	const u8 *code;
	size_t size;

	if (!jitframe_query((unsigned long)start, &known))
		return known.start + known.size - (unsigned long)start;
	if (header->size > room || header->size <= sizeof(*header))
		return 0;

	code = jf_classic_code(header, &size);
	if (code && add_classic(code, size, NULL, JF_IN_SCAN))
		atomic_set(&found_filters, 1);
	return header->size;
}

/*
 * Without packs, the only way to a classic filter is through the task or the socket that has it.
 * The caller keeps @prog from being freed, so its region is added before on_prog_free() can run.
 */
static bool scan_held_filter(const struct bpf_prog *prog, const struct task_struct *task,
			     enum jf_use use)
{
	if (prog->jited && add_classic(prog->bpf_func, prog->jited_len, NULL, JF_IN_ATOMIC_SCAN))
		atomic_set(&found_filters, 1);
	return true;
}

static void scan(void)
{
	jf_each_bpf_prog(scan_prog);
	if (jf_bpf_packs_programs())
		jf_each_packed_image(scan_image);
	else if (jf_has(JF_SCAN_FILTERS))
		jf_each_held_filter(scan_held_filter);
	if (atomic_xchg(&found_filters, 0))
		jf_describe_old_filters();
}

const struct jf_provider jf_bpf_prog_provider = { .watch = watch, .scan = scan };
