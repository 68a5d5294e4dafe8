/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which of the regions at an address, or of a name, lived nearest to a time?  There can be 100,000
 * of them, and every frame of a profile has another time, so no search visits them all.
 */
#ifndef _JF_TOOL_RESOLVE_NEAREST_H
#define _JF_TOOL_RESOLVE_NEAREST_H

#include "tool/table/table.h"

typedef bool (*region_test_t)(const struct region *region, const void *data);

/* Regions that have the same name and the same size. */
struct copies {
	uint64_t size;
	size_t count;
	struct region **by_birth;
	struct region **last_to_die;	/* element i is chosen among by_birth[0] to by_birth[i] */
	bool with_process;		/* one of them is a classic filter with a known process */
};

/* The regions that have one name.  With --at, only those that lived at that time. */
struct namesakes {
	struct copies *sizes;
	size_t nr_sizes;
	bool may_have_lines;
	struct region **memory;		/* for the arrays of all the sizes */
};

struct region *nearest_at(const struct table *table, uint64_t address, uint64_t time,
			  region_test_t accepts, const void *data);

const struct namesakes *index_namesakes(const struct table *table, struct region *const *named,
					size_t count);
struct region *nearest_copy(const struct copies *copies, uint64_t time, struct region *rival);
void forget_namesakes(void);

#endif /* _JF_TOOL_RESOLVE_NEAREST_H */
