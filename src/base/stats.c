// SPDX-License-Identifier: GPL-2.0
/* The module's per-CPU event counters, and their names in the debugfs file "stats". */
#include <linux/seq_file.h>

#include "base/stats.h"

DEFINE_PER_CPU(unsigned long[JF_NR_STATS], jf_stats);

static const char *const names[JF_NR_STATS] = {
	[JF_HIT]		= "hits",
	[JF_MISS_NO_REGION]	= "miss_no_region",
	[JF_MISS_UNKNOWN_ROW]	= "miss_unknown_row",
	[JF_MISS_AMBIGUOUS]	= "miss_ambiguous",
	[JF_MISS_NO_REGS]	= "miss_no_regs",
	[JF_MISS_BAD_STACK]	= "miss_bad_stack",
	[JF_MISS_RCU_IDLE]	= "miss_rcu_idle",
	[JF_MISS_CAUTIOUS]	= "miss_cautious",
	[JF_MISS_STOPPED]	= "miss_stopped",
	[JF_MISS_RETURN_HOOK]	= "miss_return_hook",
	[JF_HIT_UNRELIABLE]	= "hits_unreliable",
	[JF_HIT_THUNK]		= "hits_in_thunks",
	[JF_HIT_RETURN_HOOK]	= "hits_at_return_hooks",
	[JF_HIT_AS_STOCK]	= "hits_as_stock",
	[JF_COMPILED_FIXED]	= "compiled_mended",
	[JF_COMPILED_WHOLE]	= "compiled_whole",
	[JF_COMPILED_OUTSIDE]	= "compiled_outside",
	[JF_COMPILED_UNSETTLED]	= "compiled_unsettled",
	[JF_COMPILED_TOO_LONG]	= "compiled_too_long",
	[JF_RESCUED]		= "kprobe_rescued",
	[JF_BIRTHS]		= "births",
	[JF_DEATHS]		= "deaths",
	[JF_REFUSED]		= "refused",
	[JF_NO_MEMORY]		= "no_memory",
	[JF_RESCANS]		= "rescans",
	[JF_AUDITS]		= "audits",
	[JF_MISSED_BIRTHS]	= "missed_births",
	[JF_MISSED_DEATHS]	= "missed_deaths",
	[JF_STUCK_PENDING]	= "stuck_pending",
};

/*
 * Zero the counters of the unwinder's steps, so that the stack traces which the load-time self-test
 * took don't show in the statistics.  Call this only before the unwinder hook is enabled for all
 * tasks, because nothing may be incrementing those counters meanwhile.
 */
void jf_stats_forget_steps(void)
{
	unsigned int cpu, stat;

	for_each_possible_cpu(cpu)
		for (stat = 0; stat < JF_RESCUED; stat++)
			WRITE_ONCE(per_cpu(jf_stats, cpu)[stat], 0);
}

unsigned long jf_stat_total(enum jf_stat stat)
{
	unsigned long sum = 0;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(jf_stats, cpu)[stat]);
	return sum;
}

void jf_stats_show(struct seq_file *m)
{
	enum jf_stat stat;

	for (stat = 0; stat < JF_NR_STATS; stat++)
		seq_printf(m, "%s %lu\n", names[stat], jf_stat_total(stat));
}
