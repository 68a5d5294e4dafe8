/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading jitframe's files in debugfs.  A region is a range of generated code that jitframe knows
 * of.  Its birth is the moment before the code first runs, and its death the moment after the code
 * last runs.
 */
#ifndef _JFT_REGIONS_H
#define _JFT_REGIONS_H

#include "system.h"

#define REGIONS	DEBUGFS "jitframe/regions"
#define LAYOUTS	DEBUGFS "jitframe/layouts"
#define STATS	DEBUGFS "jitframe/stats"
#define HISTORY	DEBUGFS "jitframe/history"
#define LINES		DEBUGFS "jitframe/lines"
#define DISPUTES	DEBUGFS "jitframe/disputes"
#define FEATURES DEBUGFS "jitframe/features"
#define BLOCKERS DEBUGFS "jitframe/blockers"
#define STACKS	DEBUGFS "jitframe/stacks"

struct region {
	uint64_t start, end;
	const char *kind, *layout, *owner, *name;
	unsigned int id;
	double born;	/* in seconds; 0 if the code is older than jitframe's module init */
};

struct regions {
	struct region *all;
	unsigned int count;
	char *text;
};

/*
 * A freed program and a loaded one whose addresses overlap.  while_old is a time at which the old
 * program was loaded.  between is a time after that was freed, and before the new one was loaded.
 */
struct reuse {
	struct region old, new;
	double while_old, between;
};

#define for_each_region(region, regions) \
	for (region = (regions).all; region < (regions).all + (regions).count; region++)

struct regions read_regions(void);
void free_regions(struct regions regions);
const struct region *region_at(struct regions regions, uint64_t addr);
bool has_region_at(uint64_t addr);
const struct region *region_named(struct regions regions, const char *part);
struct region region_of(int fd);
void free_program(int fd);
struct reuse reuse_an_address(unsigned int old_length, unsigned int new_length);
struct region youngest_region(const char *kind);
unsigned int count_regions(const char *kind);
unsigned int count_differences_from_kallsyms(void);
long read_stat(const char *name);
bool feature_is(const char *name, const char *state);
long count_faults_noticed(void);
bool nothing_is_left(void);

#endif /* _JFT_REGIONS_H */
