// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs file "disputes".  Another module may supply its own rows (its unwind table) for the
 * code that it registers, and jitframe_register() doesn't check them against the code.  Reading
 * this file derives rows from that code, and lists each region where the two sets contradict each
 * other.
 */
#include <linux/module.h>
#include <arch/abi.h>

#include "api/api.h"
#include "debugfs/debugfs.h"
#include "registry/registry.h"

enum aspect { AGREED, CFA, SAVED_BP, RETURN_REGISTER };

/* The first place in a region at which the owner's rows and the derived rows disagree. */
struct dispute {
	enum aspect aspect;	/* AGREED if there is no such place */
	u32 offset;
	struct jitframe_row given, derived;
};

/*
 * Return the aspect in which @given and @derived contradict each other at @offset, or AGREED.
 *
 * Not every difference is a contradiction.  Rows with different base registers can describe the
 * same frame, so they aren't compared.  A value can also be in two places at once: the caller's
 * frame pointer both in its register and on the stack, or the return address in two registers.  So
 * the saved frame pointer is compared only if both rows say that it is saved, and the return
 * register only at the first instruction.
 */
static enum aspect compare(const struct jitframe_row *given, const struct jitframe_row *derived,
			   u32 offset)
{
	if (!given->base || given->base != derived->base)
		return AGREED;
	if (given->cfa != derived->cfa)
		return CFA;
	if (given->bp && derived->bp && given->bp != derived->bp)
		return SAVED_BP;
	if (!offset && ((given->flags ^ derived->flags) & JITFRAME_ROW_RA_REGISTERS))
		return RETURN_REGISTER;
	return AGREED;
}

static void show_aspect(struct seq_file *m, const struct jitframe_row *row, enum aspect aspect)
{
	const struct jf_cpu_reg *reg;
	const char *before = "ra=";

	if (aspect == CFA)
		seq_printf(m, "cfa=%s+%d", JF_CPU.bases[row->base].word, row->cfa);
	else if (aspect == SAVED_BP)
		seq_printf(m, "bp=cfa%d", row->bp);
	for (reg = JF_CPU.returns; reg < JF_CPU.returns + ARRAY_SIZE(JF_CPU.returns); reg++) {
		if (aspect == RETURN_REGISTER && (row->flags & reg->flag)) {
			seq_printf(m, "%s%s", before, reg->word);
			before = ",";
		}
	}
	seq_putc(m, ' ');
}

static struct dispute first_dispute(const struct jf_region *region,
				    const struct jf_derived *analysed)
{
	const struct jitframe_row *given = region->rows, *derived = analysed->rows;
	const struct jitframe_row *last_given = given + region->nr_rows - 1;
	const struct jitframe_row *last_derived = derived + analysed->nr_rows - 1;
	enum aspect aspect;
	u32 offset = 0;

	/*
	 * The analyser assumes that the code is entered by a call.  If the owner's first row says
	 * otherwise, the code may really be entered in another way, and the derived rows prove
	 * nothing.
	 */
	if (given->base != derived->base || given->cfa != derived->cfa)
		return (struct dispute){ AGREED };
	while (!(aspect = compare(given, derived, offset))) {
		offset = min(given < last_given ? given[1].offset : U32_MAX,
			     derived < last_derived ? derived[1].offset : U32_MAX);
		if (offset == U32_MAX)
			return (struct dispute){ AGREED };
		given += given < last_given && given[1].offset == offset;
		derived += derived < last_derived && derived[1].offset == offset;
	}
	return (struct dispute){ aspect, offset, *given, *derived };
}

/*
 * An analysis takes time and memory in proportion to the region's size, and can't be interrupted.
 * It therefore runs on a workqueue, as a struct jf_job.  Only one analysis runs at a time however
 * many readers there are, and a reader that is waiting for it can be killed.
 */
struct analysis {
	struct jf_job job;
	struct jf_region *region;	/* the argument, with a reference that the job drops */
	struct dispute result;
};

static void analyse(struct jf_job *job)
{
	struct analysis *run = container_of(job, struct analysis, job);
	struct jitframe_desc desc;
	struct jf_derived analysed;

	run->result.aspect = AGREED;
	jf_region_describe(run->region, &desc);
	if (!jf_derive(&analysed, &desc, GFP_KERNEL)) {
		run->result = first_dispute(run->region, &analysed);
		kvfree(analysed.memory);
	}
	jf_region_put(run->region);
}

static struct analysis analysis = { .job = JF_JOB_INIT(analysis.job, analyse) };

void jf_disputes_drain(void)
{
	jf_job_drain(&analysis.job);
}

static int find_dispute(struct jf_region *region, struct dispute *dispute)
{
	int err = jf_job_lock(&analysis.job);

	if (err)
		return err;
	refcount_inc(&region->refs);
	analysis.region = region;
	err = jf_job_run(&analysis.job);
	if (!err)
		*dispute = analysis.result;
	jf_job_unlock(&analysis.job);
	return err;
}

static int show(struct seq_file *m, void *item)
{
	struct jf_region *region = item;
	struct dispute dispute;
	int err;

	if (item == SEQ_START_TOKEN) {
		seq_puts(m, "# start offset given derived owner name\n");
		return 0;
	}
	if (region->owner == THIS_MODULE || region->origin || (region->flags & JITFRAME_AT_ENTRY))
		return SEQ_SKIP;
	err = find_dispute(region, &dispute);
	if (err || dispute.aspect == AGREED)
		return err ?: SEQ_SKIP;

	/*
	 * Report the region only if it is still registered.  Otherwise the analysis may have read
	 * freed code, and region->owner may have been unloaded.
	 */
	rcu_read_lock();
	if (jf_registry_holds(region)) {
		seq_printf(m, "%016lx +0x%04x ",
			   region->start & jf_address_mask(m, jf_region_is_hardened(region)),
			   dispute.offset);
		show_aspect(m, &dispute.given, dispute.aspect);
		show_aspect(m, &dispute.derived, dispute.aspect);
		jf_show_name(m, module_name(region->owner), ' ');
		jf_show_name(m, jf_region_name(region), '\n');
	}
	rcu_read_unlock();
	return 0;
}

/*
 * Return the first region at or above the cursor, with a reference, or NULL if there is none.
 * show() sleeps, so rcu_read_lock() can't be used to keep the region alive.
 */
static void *get_at_cursor(const struct jf_reader *reader)
{
	struct jf_region *region;

	rcu_read_lock();
	do
		region = (void *)jf_registry_next(reader->cursor);
	while (region && !refcount_inc_not_zero(&region->refs));
	rcu_read_unlock();
	return region;
}

static void *start(struct seq_file *m, loff_t *pos)
{
	return *pos ? get_at_cursor(m->private) : SEQ_START_TOKEN;
}

static void stop(struct seq_file *m, void *item)
{
	if (item && item != SEQ_START_TOKEN)
		jf_region_put(item);
}

static void *next(struct seq_file *m, void *item, loff_t *pos)
{
	struct jf_reader *reader = m->private;

	++*pos;
	if (item != SEQ_START_TOKEN)
		reader->cursor = jf_region_end(item);
	stop(m, item);
	cond_resched();
	return get_at_cursor(reader);
}

const struct jf_list jf_disputes_list = {
	.ops = { .start = start, .next = next, .stop = stop, .show = show },
};
