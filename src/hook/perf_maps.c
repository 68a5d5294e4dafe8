// SPDX-License-Identifier: GPL-2.0
/*
 * Compose the records that correct perf's maps of the kernel, at the start of a recording.
 *
 * perf names a kernel address in two steps: it finds the map that contains the address, and then a
 * symbol in that map.  A PERF_RECORD_KSYMBOL gets a map of its own only if no map contains its
 * address yet.  But three kinds of perf's maps are too large, and cover generated code:
 *
 * 1. A module's map starts at the module's text, and has the size in /proc/modules.  That size is
 *    the sum of the text and the data, which since Linux 6.4 are separate allocations.  So the map
 *    also covers whatever follows the text, such as an ftrace trampoline.
 * 2. The map of a BPF trampoline that is older than the recording is always one page long.
 * 3. When root runs "perf report" in the boot that was recorded, perf loads the kernel's symbols at
 *    the first sample.  It then replaces all maps, except those of BPF programs, by the segments of
 *    /proc/kcore, whose symbols come from /proc/kallsyms as it is at the time of the report.  Code
 *    that has been freed by then gets the name of the symbol before it.
 *
 * The records delete the maps of the first two kinds, and add each module's map again with the
 * right size.  For the third kind, they fill the gaps between the modules and the programs with
 * placeholders that look like BPF programs, make perf load the kernel's symbols, and delete the
 * placeholders.  perf is left with /proc/kcore for vmlinux and the modules, and with no map over
 * generated code.  The last records name that code.
 */
#include <linux/sort.h>

#include "compat/modules.h"
#include "hook/hook.h"
#include "registry/perf.h"
#include "registry/registry.h"

/* perf takes a map for a BPF program's if the map's name starts with "bpf_prog_". */
#define PLACEHOLDER	"bpf_prog_jitframe_placeholder"
#define SAMPLE_ID_SIZE	(JF_PERF_ID_WORDS * sizeof(u64))
#define SMALLEST_COST	(JF_PERF_HEAD + SAMPLE_ID_SIZE)

/* Memory for which perf is to keep its map: a BPF program, or a part of a module. */
struct kept_range {
	unsigned long start, end;
	const struct module *text_of;	/* the module whose text starts here, or NULL */
};

struct plan {
	void *records;			/* where the next record goes */
	ssize_t room;			/* what the ring buffers can still take; < 0 if too full */
	struct kept_range *ranges;
	size_t nr_ranges, max_ranges;
	struct jf_perf_record record;	/* the record that is being composed */
};

#define for_each_region(region, plan)							\
	for (region = jf_registry_next(0); region && (plan)->room >= 0;			\
	     region = jf_registry_next(jf_region_end(region)))

static void add_record(struct plan *plan)
{
	const size_t size = plan->record.header.size;

	plan->room -= size + SAMPLE_ID_SIZE;
	if (plan->room < 0)
		return;
	memcpy(plan->records, &plan->record, size);
	plan->records += size;
}

static void delete_map(struct plan *plan, unsigned long addr)
{
	jf_perf_removal(&plan->record, addr);
	add_record(plan);
}

static bool is_program(const struct jf_region *region)
{
	return region->owner == THIS_MODULE && !strcmp(jf_region_kind(region), JF_KIND_BPF_PROG);
}

static void keep(struct plan *plan, struct kept_range range)
{
	if (plan->nr_ranges < plan->max_ranges)
		plan->ranges[plan->nr_ranges++] = range;
	else
		plan->room = -1;
}

struct module_parts {
	struct plan *plan;
	const struct module *module;
	struct kept_range range;
};

/*
 * perf can name a module's variables only if the module's one map covers them.  So a part that
 * follows the previous part, with only vmalloc's guard page between them, joins that part's range.
 *
 * A range leaves out its last byte.  That leaves room for a placeholder even between two modules
 * that touch, so that the two never share a map.
 */
static void keep_part(unsigned long start, size_t size, void *data)
{
	struct module_parts *parts = data;
	struct kept_range *range = &parts->range;

	if (!range->start) {
		*range = (struct kept_range){ .start = start, .text_of = parts->module };
	} else if (start - range->end > PAGE_SIZE + 1) {
		keep(parts->plan, *range);
		*range = (struct kept_range){ .start = start };
	}
	range->end = start + size - 1;
}

static int compare_ranges(const void *a, const void *b)
{
	const struct kept_range *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

/* Fill plan->ranges, in order of address. */
static void find_ranges(struct plan *plan)
{
	const struct jf_region *region;
	const struct module *module;

	for (module = THIS_MODULE; module; module = jf_next_module(module)) {
		struct module_parts parts = { plan, module };

		if (module->state == MODULE_STATE_UNFORMED)
			continue;
		jf_each_module_part(module, keep_part, &parts);
		keep(plan, parts.range);
	}
	for_each_region(region, plan)
		if (is_program(region))
			keep(plan, (struct kept_range){ region->start, jf_region_end(region) });
	sort(plan->ranges, plan->nr_ranges, sizeof(*plan->ranges), compare_ranges, NULL);
}

static void add_module_map(struct plan *plan, const struct kept_range *text)
{
	const u64 size_and_offset[] = { text->end - text->start, 0 };
	struct jf_perf_record *record = &plan->record;
	size_t length = sizeof(size_and_offset);

	*record = (struct jf_perf_record){ .map = { .pid = -1, .start = text->start } };
	memcpy(record->tail, size_and_offset, length);
	/* By this name, perf finds the file that it has already chosen for the module. */
	length += scnprintf(record->tail + length, sizeof(record->tail) - length, "[%s]",
			    text->text_of->name);
	record->header.type = PERF_RECORD_MMAP;
	record->header.misc = PERF_RECORD_MISC_KERNEL;
	record->header.size = JF_PERF_HEAD + ALIGN(length + 1, sizeof(u64));
	add_record(plan);
}

/*
 * Replace the maps of the first two kinds.  Those maps overlap each other, and a record deletes
 * only one of the maps that contain its address.  So delete in order of address, which ensures that
 * no earlier module's map still contains the address, and add the new maps afterwards.
 */
static void replace_large_maps(struct plan *plan)
{
	const struct kept_range *range, *end = plan->ranges + plan->nr_ranges;
	const struct jf_region *region;

	for_each_region(region, plan)
		if ((region->flags & JITFRAME_LISTED) && !is_program(region))
			delete_map(plan, region->start);
	for (range = plan->ranges; range < end; range++)
		if (range->text_of)
			delete_map(plan, range->start);
	for (range = plan->ranges; range < end; range++)
		if (range->text_of)
			add_module_map(plan, range);

	/*
	 * A program has no map if one of the large maps covered it.  If it has a map, that map also
	 * leads "perf annotate" to the program's source, so don't delete the map first.
	 */
	for_each_region(region, plan) {
		if (is_program(region)) {
			jf_perf_region(&plan->record, region);
			add_record(plan);
		}
	}
}

typedef void (*gap_visitor_t)(struct plan *plan, unsigned long start, u32 size);

/*
 * Call @visit for each gap before, between and after the ranges.  If a gap is too large for one
 * record, or contains vmlinux, use only its first and its last byte.  perf splits a map of
 * /proc/kcore at each placeholder, so those two bytes give the gap a map of its own.  A later
 * record can then delete that map without deleting a module's.
 */
static void each_gap(struct plan *plan, gap_visitor_t visit)
{
	const struct kept_range *range, *last = plan->ranges + plan->nr_ranges - 1;

	visit(plan, plan->ranges->start - 1, 1);
	for (range = plan->ranges; range < last; range++) {
		const unsigned long start = range->end, end = range[1].start;

		if (start >= end)
			continue;
		if (end - start <= S32_MAX && !jf_touches_vmlinux(start, end - 1)) {
			visit(plan, start, end - start);
		} else {
			visit(plan, start, 1);
			visit(plan, end - 1, 1);
		}
	}
	visit(plan, last->end, 1);
}

static void add_placeholder(struct plan *plan, unsigned long start, u32 size)
{
	jf_perf_symbol(&plan->record, start, size, PLACEHOLDER);
	add_record(plan);
}

static void delete_placeholder(struct plan *plan, unsigned long start, u32 size)
{
	delete_map(plan, start);
}

/*
 * perf loads the kernel's symbols when it reads that vmlinux's text has changed.  So report that
 * one byte of vmlinux has been replaced by itself.
 */
static void load_kernel_symbols(struct plan *plan)
{
	const u8 *text = (const u8 *)schedule;

	plan->record = (struct jf_perf_record){
		.header = { PERF_RECORD_TEXT_POKE, PERF_RECORD_MISC_KERNEL, JF_PERF_HEAD },
		.poke = { (unsigned long)text, 1, 1, { *text, *text } },
	};
	add_record(plan);
}

/* Name the regions other than BPF programs whose JITFRAME_LISTED flag is equal to @listed. */
static void name_regions(struct plan *plan, u8 listed)
{
	const struct jf_region *region;

	for_each_region(region, plan) {
		if ((region->flags & JITFRAME_LISTED) != listed || is_program(region))
			continue;
		delete_map(plan, region->start);
		jf_perf_region(&plan->record, region);
		add_record(plan);
	}
}

/*
 * Store the records one after another at @records, so that they take at most @room bytes there and
 * in a ring buffer.  Returns their total size at @records.  May sleep.
 *
 * If some regions that have no kernel symbol don't fit, they are left out, and have no name, as
 * without jitframe.  If any other record doesn't fit, perf would lose names that it has without
 * jitframe, so return 0.
 */
size_t jf_perf_correct_maps(void *records, size_t room)
{
	struct plan plan = { .records = records, .room = room, .max_ranges = room / SMALLEST_COST };
	bool complete;

	plan.ranges = kvmalloc_array(plan.max_ranges, sizeof(*plan.ranges), GFP_KERNEL);
	if (!plan.ranges)
		return 0;
	rcu_read_lock();
	find_ranges(&plan);
	if (plan.room >= 0) {
		replace_large_maps(&plan);
		each_gap(&plan, add_placeholder);
		load_kernel_symbols(&plan);
		each_gap(&plan, delete_placeholder);
		name_regions(&plan, JITFRAME_LISTED);
	}
	complete = plan.room >= 0;
	name_regions(&plan, 0);
	rcu_read_unlock();
	kvfree(plan.ranges);
	return complete ? plan.records - records : 0;
}
