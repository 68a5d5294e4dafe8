/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tool's copy of the module's regions, with what is known about their BPF programs.  A region
 * is a range of generated code.  It is "living" while the code exists, and "dead" once it is freed.
 */
#ifndef _JF_TOOL_TABLE_TABLE_H
#define _JF_TOOL_TABLE_TABLE_H

#include <arch/abi.h>

#include "tool/table/texts.h"

/*
 * How the code at a row was entered.  ENTRY_DETOUR means by a jump from the address row->origin, so
 * there is no return address.  ENTRY_COPY is a detour whose instructions are copies of those at
 * row->origin.
 */
enum entry { ENTRY_CALL, ENTRY_DETOUR, ENTRY_COPY, NR_ENTRIES };

/* Why a region has no source lines. */
enum lineless { HAS_LINES, NOT_A_PROGRAM, NO_BTF, FREED, NO_ACCESS, NOT_RECORDED, NR_LINELESS };

extern const char *const entry_names[NR_ENTRIES];
extern const char *const lineless_names[NR_LINELESS];

/* Where a return address is. */
struct place {
	const struct jf_cpu_reg *reg;	/* NULL if it is on the stack, at CFA + offset */
	int offset;
};

/*
 * How to unwind from the code between @offset and the next row's offset.  The CFA (canonical frame
 * address) is the caller's stack pointer after the return.
 */
struct row {
	uint32_t offset;
	const char *unknown;	/* why the row is unknown; NULL if the fields below are valid */
	const struct jf_cpu_reg *base;
	int cfa;		/* the CFA is the register base plus this */
	int bp;			/* the caller's frame pointer is at CFA + bp; 0 if not saved */
	/* The code's own return address, and on arm64 that of the traced function, if any. */
	struct place returns[2];
	unsigned int nr_returns;	/* 0 for a detour */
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

/*
 * The lists of names that tell an operator what some code is for: the paths of the cgroups that a
 * program is attached to or that a classic filter was installed in, and the kernel functions that a
 * program's kprobe.multi links trace.
 */
enum purpose { PURPOSE_CGROUPS, PURPOSE_FUNCTIONS, NR_PURPOSES };

extern const char *const purpose_names[NR_PURPOSES];

/* The table owns the array.  The strings are in table->strings, or are never freed. */
struct names {
	const char **all;
	size_t count;
};

/* What is known about a region's BPF program.  free_table() frees the strings and the lines. */
struct program {
	bool known;		/* every field except target and purposes has been filled in */
	bool has_target;	/* target and purposes have been looked up, but may be empty */
	char *type;
	char *target;
	struct names purposes[NR_PURPOSES];
	enum lineless lineless;
	struct line *lines;	/* sorted by offset */
	size_t nr_lines;
};

/* For a classic BPF filter: the process that installed it, its length and what it is used for. */
struct filter {
	uint32_t pid;		/* 0 if nothing is known */
	uint32_t length;	/* 0 if unknown */
	const char *use;	/* "seccomp" or "socket"; NULL if unknown */
	const char *comm;
	uint64_t cgroup;	/* 0 if unknown, and in the history */
};

struct region {
	uint64_t start, end;	/* 0 if the kernel hides addresses */
	uint64_t born, died;	/* born is 0 if before module init; died is 0 if living */
	uint32_t id;
	const char *kind, *layout, *owner, *name;
	struct filter filter;
	struct row *rows;
	size_t nr_rows;
	struct program program;	/* see program_of() */
	/*
	 * Dead regions can overlap.  For table->dead[i], this is the highest end among dead[0] to
	 * dead[i], which tells a backward search for an address when it can stop.
	 */
	uint64_t reach;
};

/*
 * A source line that the module saved from a freed program. line.file points into table->strings.
 */
struct kept_line {
	uint32_t id;
	uint32_t order;		/* position in the lines file, to keep the sort stable */
	uint64_t address;
	struct line line;
};

struct table {
	struct source source;
	const struct jf_cpu *cpu;
	uint64_t signature_bits;	/* OR these into a return address to remove its PAC */
	char *strings[NR_TEXTS];	/* copies of source.texts, split into fields */
	struct region *living, *dead;	/* sorted by start, and then by time of death */
	size_t nr_living, nr_dead;
	struct region **by_name;	/* built on demand by regions_by_name() */
	struct kept_line *kept;		/* sorted by program id */
	size_t nr_kept;
	bool hidden;			/* the kernel hid the addresses of some regions */
	uint64_t loaded;		/* when the module was loaded; 0 if unknown */
	uint64_t complete_from;		/* no region that lived after this time is missing */
};

/* The result of look_up() for an address. */
struct match {
	struct region *region;		/* NULL if no region was found */
	const struct region *earlier;	/* the previous region at the address, or NULL */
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

/* Append @name to @names, unless @name is NULL. */
static inline void add_name_to(struct names *names, const char *name)
{
	if (name)
		*append(names->all, names->count) = name;
}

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
