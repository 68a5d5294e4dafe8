/* SPDX-License-Identifier: GPL-2.0 */
/* The regions, living and dead, with what is known of their programs. */
#ifndef _JF_TOOL_TABLE_TABLE_H
#define _JF_TOOL_TABLE_TABLE_H

#include <arch/abi.h>

#include "tool/table/texts.h"

enum entry { ENTRY_CALL, ENTRY_DETOUR, ENTRY_COPY, NR_ENTRIES };

/* Why a region has no source lines. */
enum lineless { HAS_LINES, NOT_A_PROGRAM, NO_BTF, FREED, NO_ACCESS, NOT_RECORDED, NR_LINELESS };

extern const char *const entry_names[NR_ENTRIES];
extern const char *const lineless_names[NR_LINELESS];

/* Where a return address is. */
struct place {
	const struct jf_cpu_reg *reg;	/* or NULL, for the word at CFA + offset */
	int offset;
};

struct row {
	uint32_t offset;
	const char *unknown;	/* the reason; if NULL, the rest is valid */
	const struct jf_cpu_reg *base;
	int cfa;
	int bp;			/* 0 if the caller's frame pointer is still in its register */
	struct place returns[2];	/* its own, and that of a traced function which called it */
	unsigned int nr_returns;	/* a detour has none */
	enum entry entry;
	uint64_t origin;
};

struct line {
	uint32_t offset;
	uint32_t number;
	uint32_t column;
	char *file;
	char *text;
};

/* A region owns its strings and its lines. */
struct program {
	bool known;		/* all but the target */
	bool has_target;	/* it is known whether there is one */
	char *type;
	char *target;
	enum lineless lineless;
	struct line *lines;	/* by offset */
	size_t nr_lines;
};

/* Whose classic filter a region is. */
struct filter {
	uint32_t pid;		/* 0 if nothing is known */
	uint32_t length;	/* 0 if unknown */
	const char *use;	/* NULL if unknown */
	const char *comm;
};

struct region {
	uint64_t start, end;	/* 0 if hidden */
	uint64_t born, died;	/* 0 for before the module was loaded, and for not yet */
	uint32_t id;
	const char *kind, *layout, *owner, *name;
	struct filter filter;
	struct row *rows;
	size_t nr_rows;
	struct program program;	/* see program_of() */
	uint64_t reach;		/* if dead: the highest end of any, up to this one by start */
};

/* A line that the module kept of a freed program.  Its strings are the table's. */
struct kept_line {
	uint32_t id;
	uint32_t order;
	uint64_t address;
	struct line line;
};

struct table {
	struct source source;
	const struct jf_cpu *cpu;
	uint64_t signature_bits;	/* set them to take the signature off a return address */
	char *strings[NR_TEXTS];	/* the texts, cut up */
	struct region *living, *dead;	/* by start, and then by time of death */
	size_t nr_living, nr_dead;
	struct region **by_name;	/* the living, and the dead after those of their name */
	struct kept_line *kept;		/* by id */
	size_t nr_kept;
	bool hidden;
	uint64_t complete_from;		/* every region that lived since then is here */
};

struct match {
	struct region *region;		/* or NULL */
	const struct region *earlier;	/* the last that was there before it, or NULL */
	size_t nr_earlier;
};

void index_dead(struct table *table);
void free_table(struct table *table);

struct region *living_at(const struct table *table, uint64_t address);
const struct region *living_from(const struct table *table, uint64_t address);
struct region *next_at(const struct table *table, uint64_t address, size_t *cursor);
struct match look_up(const struct table *table, uint64_t address);
struct region **regions_by_name(struct table *table);
struct region **regions_named(struct table *table, const char *name, size_t size, size_t *count);
struct region **living_named(struct table *table, const char *name, size_t *count);

bool is_built_in(const struct region *region, const char *kind);
bool is_called(const struct region *region, const char *name);
const struct line *line_at(const struct program *program, uint32_t offset);
const char *why_no_line(const struct program *program);

static inline uint32_t row_end(const struct region *region, const struct row *row)
{
	return row + 1 < region->rows + region->nr_rows ? row[1].offset :
							  region->end - region->start;
}

static inline bool lived_at(const struct region *region, uint64_t time)
{
	return region->born <= time && (!region->died || time <= region->died);
}

/* How long before @region's birth or after its death @time is; 0 if it lived then. */
static inline uint64_t time_from_life(const struct region *region, uint64_t time)
{
	if (time < region->born)
		return region->born - time;
	return region->died && time > region->died ? time - region->died : 0;
}

#endif /* _JF_TOOL_TABLE_TABLE_H */
