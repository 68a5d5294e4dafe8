/* SPDX-License-Identifier: GPL-2.0 */
/* Which features are on, and why the others aren't.  Any context but NMI. */
#ifndef _JF_BASE_FEATURES_H
#define _JF_BASE_FEATURES_H

#include <linux/compiler.h>

#include "abi/features.h"

extern unsigned int jf_features_off;

static inline bool jf_has(enum jf_feature feature)
{
	return !(READ_ONCE(jf_features_off) & feature);
}

__printf(2, 3) int jf_turn_off(enum jf_feature features, const char *format, ...);
void jf_feature_remark(enum jf_feature feature, const char *remark);
void jf_feature_set_proven(enum jf_feature feature);

/* If @feature can't work for the time being, write why to @reason, and return true. */
typedef bool (*jf_obstruction_t)(enum jf_feature feature, char *reason, size_t size);

struct seq_file;
void jf_features_show(struct seq_file *m, jf_obstruction_t is_obstructed);

#endif /* _JF_BASE_FEATURES_H */
