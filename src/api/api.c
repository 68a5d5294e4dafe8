// SPDX-License-Identifier: GPL-2.0
/*
 * The exported functions, with which a module registers a region of generated code and its rows
 * (its unwind table).  include/jitframe/jitframe.h documents them.
 */
#include <linux/module.h>
#include <arch/registry.h>

#include "api/api.h"
#include "base/creator.h"
#include "base/memory.h"
#include "compat/ftrace.h"
#include "layout/layout.h"
#include "registry/registry.h"

/*
 * Fill @result with the rows that @desc supplies or, if it has none, with rows derived from the
 * code.  Returns 0, or -EFAULT if the code can't be read.
 */
static int get_rows(struct jf_derived *result, const struct jitframe_desc *desc, gfp_t gfp)
{
	if (desc->rows)
		*result = (struct jf_derived){ .rows = desc->rows, .nr_rows = desc->nr_rows };
	else if (jf_derive(result, desc, gfp))
		return jf_refuse(desc->owner, -EFAULT, "the range isn't mapped kernel memory");
	return 0;
}

/*
 * The body of jitframe_register(), which src/providers also calls for the kernel's own generated
 * code.  The caller must have validated @desc.  @filter says who installed a classic BPF filter,
 * and is NULL for all other code.  If the range overlaps another region, this returns -EEXIST
 * without logging, so that the caller can remove a stale region and try again.
 */
int jf_register(const struct jitframe_desc *desc, const struct jf_filter *filter,
		enum jf_existing existing, uid_t creator, gfp_t gfp)
{
	struct jf_region *region;
	struct jf_derived rows;
	int err;

	err = get_rows(&rows, desc, gfp);
	if (err)
		return err;

	region = jf_derived_region(desc, &rows, filter, creator, gfp);
	if (!region)
		return -ENOMEM;

	err = jf_registry_add(region, existing);
	if (!err && jf_is_deferred(&rows))
		jf_worker_derive(region, gfp);
	jf_region_put(region);
	return err;
}

int jitframe_register(const struct jitframe_desc *desc, gfp_t gfp)
{
	int err = jf_check_desc(desc) ?:
		  jf_register(desc, NULL, desc->flags & JITFRAME_REPLACE ? JF_REPLACE : JF_KEEP,
			      gfp & __GFP_ACCOUNT ? jf_current_creator() : JF_PRIVILEGED, gfp);

	return err == -EEXIST ? jf_refuse_overlap(desc) : err;
}
EXPORT_SYMBOL_GPL(jitframe_register);

/*
 * Replace @old with a copy that has the rows @given, or derived rows if @given is NULL.  Returns
 * -ENOENT if another task removed or replaced @old first; jitframe_update() then looks the region
 * up again.
 */
static int update(struct jf_region *old, const struct jitframe_row *given, unsigned int nr_given,
		  gfp_t gfp)
{
	struct jitframe_desc desc;
	struct jf_region *region;
	struct jf_derived rows;
	int err;

	jf_region_describe(old, &desc);
	desc.rows = given;
	desc.nr_rows = nr_given;
	err = jf_check_rows(old->owner, given, nr_given, old->size, old->origin) ?:
	      get_rows(&rows, &desc, gfp);
	if (err)
		return err;

	region = jf_derived_region(&desc, &rows, NULL, old->creator, gfp);
	if (!region)
		return -ENOMEM;

	err = jf_registry_swap(old, region);
	if (!err && jf_is_deferred(&rows))
		jf_worker_derive(region, gfp);
	jf_region_put(region);
	return err;
}

static int no_such_region(const struct module *owner)
{
	return jf_refuse(owner, -ENOENT, "the module has no region that starts there");
}

int jitframe_update(const struct module *owner, unsigned long start,
		    const struct jitframe_row *rows, unsigned int nr_rows, gfp_t gfp)
{
	struct jf_region *old;
	int err;

	do {
		old = jf_registry_get(owner, start);
		if (!old)
			return no_such_region(owner);
		err = update(old, rows, nr_rows, gfp);
		jf_region_put(old);
	} while (err == -ENOENT);
	return err;
}
EXPORT_SYMBOL_GPL(jitframe_update);

int jitframe_unregister(const struct module *owner, unsigned long start)
{
	struct jf_region *region = jf_registry_get(owner, start);

	if (!region)
		return no_such_region(owner);
	jf_registry_remove(owner, start, start);
	jf_region_put(region);
	return 0;
}
EXPORT_SYMBOL_GPL(jitframe_unregister);

unsigned int jitframe_unregister_range(const struct module *owner, unsigned long start,
				       size_t size)
{
	if (!size)
		return 0;
	return jf_registry_remove(owner, start, start + min(size - 1, ULONG_MAX - start));
}
EXPORT_SYMBOL_GPL(jitframe_unregister_range);

int jitframe_derive(const void *text, size_t size, enum jitframe_code code,
		    struct jitframe_row *rows, unsigned int max_rows, gfp_t gfp)
{
	void *scratch;
	int ret;

	if (!text || !rows || !max_rows)
		return jf_refuse(NULL, -EINVAL, "text or rows is NULL, or max_rows is 0");
	ret = jf_check_code(NULL, size, code);
	if (ret)
		return ret;

	scratch = jf_alloc(jf_layout_scratch_size(size, code), gfp);
	if (!scratch)
		return -ENOMEM;
	ret = jf_layout_derive(text, size, code, scratch, rows,
			       min_t(unsigned int, max_rows, JITFRAME_MAX_ROWS));
	kvfree(scratch);
	return ret;
}
EXPORT_SYMBOL_GPL(jitframe_derive);

int jitframe_query(unsigned long addr, struct jitframe_info *info)
{
	const struct jf_region *region;

	if (jf_ftrace_is_dead())
		return -ENOENT;
	preempt_disable_notrace();
	region = jf_registry_find(addr);
	if (region) {
		info->start = region->start;
		info->size = region->size;
		info->owner = region->owner;
		info->row = *jf_region_row(region, addr);
		info->code = region->code;
		info->flags = region->flags;
		info->id = region->id;
	}
	preempt_enable_notrace();
	return region ? 0 : -ENOENT;
}
EXPORT_SYMBOL_GPL(jitframe_query);

int jitframe_step(struct jitframe_frame *frame, unsigned long stack_end)
{
	struct jf_rule rule;
	enum jf_stat outcome;

	if (jf_ftrace_is_dead())
		return -ENOENT;
	outcome = jf_find_rule(frame->ip, frame->exact, &rule) ?: jf_step(&rule, frame, stack_end);
	if (outcome == JF_MISS_NO_REGION)
		return -ENOENT;
	if (outcome)
		return outcome == JF_MISS_BAD_STACK ? -EFAULT : -ENODATA;
	return 0;
}
EXPORT_SYMBOL_GPL(jitframe_step);
