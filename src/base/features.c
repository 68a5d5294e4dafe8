// SPDX-License-Identifier: GPL-2.0
/*
 * Record which of the features in abi/features.h are off and why, log each change, and print the
 * debugfs file "features".
 */
#include <linux/seq_file.h>
#include <linux/spinlock.h>
#include <arch/abi.h>

#include "base/features.h"

#define MAX_REASON	112

/*
 * jf_features_off has a bit for each feature that is off.  jf_turn_off() writes the explanation to
 * reasons[] before it sets the bit, and neither changes afterwards, so readers need no lock.  The
 * lock only serialises callers of jf_turn_off().
 */
unsigned int jf_features_off __read_mostly = JF_CPU_LACKS;
static char reasons[JF_NR_FEATURES][MAX_REASON];
static DEFINE_RAW_SPINLOCK(lock);

/* For each feature, the first text that was passed to jf_feature_remark(), or NULL. */
static const char *remarks[JF_NR_FEATURES];
/* The mask of the features that have passed the load-time self-test. */
static unsigned int proven;

/*
 * Turn off each feature in the mask @features until the module is loaded again, and log the reason,
 * which is given as for printf().  A feature that is off already keeps its first reason.  Returns
 * 0.
 *
 * If @features is JF_ESSENTIAL, the module can't work at all.  Then this only logs the reason, and
 * returns -ENOENT for module init to fail with.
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
		pr_err("can't load: %s\n", reason);
		return -ENOENT;
	}

	raw_spin_lock_irqsave(&lock, flags);
	lost = features & ~jf_features_off;
	for_each_set_bit(index, &lost, JF_NR_FEATURES)
		strscpy(reasons[index], reason, MAX_REASON);
	/*
	 * Publish the text in reasons[] before the bits in jf_features_off.  Pairs with
	 * smp_load_acquire() in jf_features_show().
	 */
	smp_store_release(&jf_features_off, jf_features_off | lost);
	raw_spin_unlock_irqrestore(&lock, flags);

	for_each_set_bit(index, &lost, JF_NR_FEATURES)
		pr_warn("%s is off, so %s: %s\n", jf_features[index].name,
			jf_features[index].without, reason);
	return 0;
}

/*
 * Record that @feature has had a fault which is not serious enough to turn it off.  Only a
 * feature's first @remark is logged and kept.  The "features" file shows the string later, so it
 * must not be freed.
 */
void jf_feature_remark(enum jf_feature feature, const char *remark)
{
	if (!cmpxchg(&remarks[__ffs(feature)], NULL, remark))
		pr_warn("%s: %s\n", jf_feature_name(feature)->name, remark);
}

/*
 * Record that @feature has passed the load-time self-test.  Only module init calls this, so no lock
 * is needed.
 */
void jf_feature_set_proven(enum jf_feature feature)
{
	proven |= feature;
}

/*
 * Print the debugfs file "features" to @m: the name, the state and any reason or remark, for each
 * feature that exists on this CPU.  For each feature that jf_turn_off() has not turned off, call
 * @is_obstructed to ask whether something keeps it from working at the moment.  If so, that feature
 * is shown as off too.
 */
void jf_features_show(struct seq_file *m, jf_obstruction_t is_obstructed)
{
	/*
	 * Read jf_features_off before reasons[], so that the reason for each set bit is complete.
	 * Pairs with smp_store_release() in jf_turn_off().
	 */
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
