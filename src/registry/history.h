/* SPDX-License-Identifier: GPL-2.0 */
/* The history of recently removed ("dead") regions of generated code: see history.c. */
#ifndef _JF_REGISTRY_HISTORY_H
#define _JF_REGISTRY_HISTORY_H

#include "registry/region.h"

#define JF_HISTORY_NAME	127

/* What is remembered of a removed region.  The times are nanoseconds of CLOCK_MONOTONIC. */
struct jf_dead_region {
	u64 start;
	u64 born;
	u64 died;
	u32 size;
	u32 id;
	u8 hardened;
	char kind[JITFRAME_MAX_KIND + 1];
	char name[JF_HISTORY_NAME + 1];
};

/*
 * The history's entries.  The array "dead" is not sorted.  Debuggers read this structure from
 * memory dumps, so see root.c before changing its layout.
 */
struct jf_history {
	struct jf_dead_region *dead;
	u64 size;	/* how many elements of "dead" are in use */
	u64 deaths;	/* how many regions have died, including those since dropped */
	/* If dead[i] was a classic BPF filter, filters[i] says which process installed it. */
	struct jf_filter_process *filters;
};

extern struct jf_history jf_history;

int jf_history_init(void);
void jf_history_exit(void);
void jf_history_clear(void);
void jf_history_add(const struct jf_region *region, u64 died);
bool jf_history_get(u64 *number, struct jf_dead_region *dead, struct jf_filter_process *filter);
u64 jf_history_lost(u64 *latest);

#endif /* _JF_REGISTRY_HISTORY_H */
