// SPDX-License-Identifier: GPL-2.0
#include <linux/seq_file.h>
#include <linux/spinlock.h>
#include <arch/abi.h>

#include "base/features.h"

#define MAX_REASON	112

/* A bit is set after its reason is written, and neither changes again. */
unsigned int jf_features_off __read_mostly = JF_CPU_LACKS;
static char reasons[JF_NR_FEATURES][MAX_REASON];
static DEFINE_RAW_SPINLOCK(lock);

static const char *remarks[JF_NR_FEATURES];
static unsigned int proven;

/*
 * Turn @features off until the module is loaded again, and log why.  Returns 0, or
 * -ENOENT for JF_ESSENTIAL.
 */
int jf_turn_off(enum jf_feature features, const char *format, ...)
{
	char reason[MAX_REASON];
	unsigned long lost, flags;
	unsigned int index;
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	if (features == JF_ESSENTIAL) {
		pr_err("%s\n", reason);
		return -ENOENT;
	}

	raw_spin_lock_irqsave(&lock, flags);
	lost = features & ~jf_features_off;
	for_each_set_bit(index, &lost, JF_NR_FEATURES)
		strscpy(reasons[index], reason, MAX_REASON);
	/* Pairs with smp_load_acquire() in jf_features_show(). */
	smp_store_release(&jf_features_off, jf_features_off | lost);
	raw_spin_unlock_irqrestore(&lock, flags);

	for_each_set_bit(index, &lost, JF_NR_FEATURES)
		pr_warn("%s is off, so %s: %s\n", jf_features[index].name,
			jf_features[index].without, reason);
	return 0;
}

/* Record a fault of a feature that stays on.  Only the first is logged. */
void jf_feature_remark(enum jf_feature feature, const char *remark)
{
	if (!cmpxchg(&remarks[__ffs(feature)], NULL, remark))
		pr_warn("%s: %s\n", jf_feature_name(feature)->name, remark);
}

/* Only during the load. */
void jf_feature_set_proven(enum jf_feature feature)
{
	proven |= feature;
}

/* @is_obstructed is asked about each feature that is not off for good. */
void jf_features_show(struct seq_file *m, jf_obstruction_t is_obstructed)
{
	/* Pairs with smp_store_release() in jf_turn_off(). */
	unsigned int off = smp_load_acquire(&jf_features_off), index;
	char obstruction[MAX_REASON];

	seq_printf(m, "%-17s %-6s why\n", "# feature", "state");
	for (index = 0; index < JF_NR_FEATURES; index++) {
		const char *why = READ_ONCE(remarks[index]);
		const char *state = proven & BIT(index) && !why ? JF_STATE_PROVEN : JF_STATE_ON;

		if (JF_CPU_LACKS & BIT(index))
			continue;
		if (off & BIT(index)) {
			state = JF_STATE_OFF;
			why = reasons[index];
		} else if (is_obstructed(BIT(index), obstruction, sizeof(obstruction))) {
			state = JF_STATE_OFF;
			why = obstruction;
		}
		seq_printf(m, "%-17s %-6s %s\n", jf_features[index].name, state, why ?: "-");
	}
}
