/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Find the region (a range of generated code) that lived nearest to a time, among those at one
 * address or of one name.  There can be 100,000 of them, and every frame of a profile has a
 * different time, so no search may visit them all.
 */
#ifndef _JF_TOOL_RESOLVE_NEAREST_H
#define _JF_TOOL_RESOLVE_NEAREST_H

#include "tool/table/table.h"

typedef bool (*region_test_t)(const struct region *region, const void *data);

/* Which regions a search for a time includes. */
enum side { FREED_BY_THEN = 1, NOT_YET_FREED = 2, EITHER_SIDE = FREED_BY_THEN | NOT_YET_FREED };

/* Regions that have the same name and the same size. */
struct copies {
	uint64_t size;
	size_t count;
	struct region **by_birth;
	struct region **last_to_die;	/* [i] is the last to die of by_birth[0] to by_birth[i] */
	uint64_t *deaths;		/* sorted, with UINT64_MAX for each living copy */
	bool with_process;		/* some copy is a classic filter with a known process */
};

/* The regions that have one name.  With --at, only those that lived at that time. */
struct name_group {
	struct copies *sizes;
	size_t nr_sizes;
	bool may_have_lines;
	struct region **memory;		/* holds by_birth[] and last_to_die[] of every size */
	uint64_t *deaths;		/* holds deaths[] of every size */
};

struct region *nearest_at(const struct table *table, uint64_t address, uint64_t time,
			  enum side side, region_test_t accepts, const void *data);

const struct name_group *group_of_name(const struct table *table, struct region *const *named,
				       size_t count);
struct region *nearest_copy(const struct copies *copies, uint64_t time, struct region *rival);
size_t count_living_at(const struct copies *copies, uint64_t time);
void forget_name_groups(void);

#endif /* _JF_TOOL_RESOLVE_NEAREST_H */
