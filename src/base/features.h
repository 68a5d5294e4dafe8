/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Query and change the state of the features that abi/features.h defines.  A feature can be tested
 * or turned off in any context except NMI.
 */
#ifndef _JF_BASE_FEATURES_H
#define _JF_BASE_FEATURES_H

#include <linux/compiler.h>

#include "abi/features.h"

extern unsigned int jf_features_off;

/* Return true if @feature is on.  Given a mask of several features, all of them must be on. */
static inline bool jf_has(enum jf_feature feature)
{
	return !(READ_ONCE(jf_features_off) & feature);
}

__printf(2, 3) int jf_turn_off(enum jf_feature features, const char *format, ...);
void jf_feature_remark(enum jf_feature feature, const char *remark);
void jf_feature_set_proven(enum jf_feature feature);

/*
 * A callback for jf_features_show().  If @feature can't work at the moment, for example because
 * another tracer is in its way, the callback writes an explanation of at most @size bytes to
 * @reason, and returns true.
 */
typedef bool (*jf_obstruction_t)(enum jf_feature feature, char *reason, size_t size);

struct seq_file;
void jf_features_show(struct seq_file *m, jf_obstruction_t is_obstructed);

#endif /* _JF_BASE_FEATURES_H */
