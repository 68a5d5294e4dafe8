/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Per-CPU event counters.  The debugfs file "stats" shows their totals, and docs/formats.md
 * explains each of them.
 */
#ifndef _JF_BASE_STATS_H
#define _JF_BASE_STATS_H

#include <linux/percpu.h>

/*
 * The counters before JF_RESCUED are the possible outcomes of one step of the unwinder, from a
 * frame to its caller.  A function that takes part in a step can return one of them as its result,
 * which its caller passes to jf_count().  jf_stats_forget_steps() relies on their coming first.
 */
enum jf_stat {
	JF_HIT,
	JF_MISS_NO_REGION,
	JF_MISS_UNKNOWN_ROW,
	JF_MISS_AMBIGUOUS,
	JF_MISS_NO_REGS,
	JF_MISS_BAD_STACK,
	JF_MISS_RCU_IDLE,
	JF_MISS_CAUTIOUS,
	JF_MISS_STOPPED,
	JF_MISS_RETURN_HOOK,
	JF_HIT_UNRELIABLE,
	JF_HIT_THUNK,
	JF_HIT_RETURN_HOOK,
	JF_HIT_AS_STOCK,
	JF_COMPILED_FIXED,
	JF_COMPILED_WHOLE,
	JF_COMPILED_OUTSIDE,
	JF_COMPILED_UNSETTLED,
	JF_COMPILED_TOO_LONG,
	JF_RESCUED,
	JF_BIRTHS,
	JF_DEATHS,
	JF_REFUSED,
	JF_NO_MEMORY,
	JF_RESCANS,
	JF_AUDITS,
	JF_MISSED_BIRTHS,
	JF_MISSED_DEATHS,
	JF_STUCK_PENDING,
	JF_NR_STATS
};

DECLARE_PER_CPU(unsigned long[JF_NR_STATS], jf_stats);

static __always_inline void jf_count(enum jf_stat stat)
{
	this_cpu_inc(jf_stats[stat]);
}

struct seq_file;
void jf_stats_forget_steps(void);
unsigned long jf_stat_total(enum jf_stat stat);
void jf_stats_show(struct seq_file *m);

#endif /* _JF_BASE_STATS_H */
