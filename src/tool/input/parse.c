// SPDX-License-Identifier: GPL-2.0
/*
 * Parse the module's files, in the formats of docs/formats.md, into a table of regions.  The text
 * may come from a damaged or hostile file, so every field is checked.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <jitframe/layout.h>

#include "tool/base/cpus.h"
#include "tool/base/print.h"
#include "tool/input/parse.h"

#define MAX_FIELDS	32
#define WORD		8
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

struct parser {
	struct table *table;
	enum text text;
	size_t line;
	char *fields[MAX_FIELDS];
	size_t nr_fields;
	struct region *region;	/* the region that the next indented lines belong to */
};

/* Unless @condition holds, exit with an error that names the current line and @what it needs. */
static void expect(const struct parser *p, bool condition, const char *what)
{
	if (!condition)
		fail(STATUS_FAILED, "%s is damaged: line %zu of its %s: expected %s; %s",
		     p->table->source.path, p->line, text_names[p->text], what,
		     "copy or export it again");
}

static uint64_t value_of(const struct parser *p, const char *text, int base, uint64_t max)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, base);
	expect(p, *text != '-' && end != text && !*end && !errno && value <= max, "a valid number");
	return value;
}

static int index_in(const struct parser *p, const char *word, const char *const *words, int count)
{
	while (count-- && strcmp(word, words[count]))
		continue;
	expect(p, count >= 0, "a known word");
	return count;
}

static bool is_none(const char *field)
{
	return !strcmp(field, "-");
}

/* Check that @field has only a-z, 0-9 and '-', so that it can be printed without escapes. */
static const char *word(const struct parser *p, const char *field)
{
	expect(p, !field[strspn(field, "abcdefghijklmnopqrstuvwxyz0123456789-")],
	       "only a-z, 0-9 and hyphens");
	return field;
}

static uint64_t time_in(const struct parser *p, const char *field)
{
	uint64_t time = 0;

	expect(p, is_none(field) || parse_time(field, &time), "a valid time");
	return time;
}

static char *after(const struct parser *p, char *field, const char *prefix)
{
	expect(p, !strncmp(field, prefix, strlen(prefix)), prefix);
	return field + strlen(prefix);
}

/* Cut @field at @separator, and return the rest. */
static char *cut(const struct parser *p, char *field, const char *separator)
{
	strsep(&field, separator);
	expect(p, field, separator);
	return field;
}

/*
 * Parse the columns that the layouts and history files have in common.  The line needs at least
 * @nr_columns columns, and @id is the index of the id column.  The name is taken from the last
 * column, because later versions may add columns before it.
 */
static void parse_region(struct parser *p, struct region *region, size_t nr_columns, size_t id)
{
	expect(p, p->nr_fields >= nr_columns, "more columns");
	region->end = value_of(p, cut(p, p->fields[0], "-"), 16, UINT64_MAX);
	region->start = value_of(p, p->fields[0], 16, UINT64_MAX);
	if (region->start || region->end)
		expect(p, region->start && region->start < region->end &&
		       region->end - region->start <= JITFRAME_MAX_SIZE, "an address range");
	else
		p->table->hidden = true;
	region->kind = word(p, p->fields[1]);
	region->id = is_none(p->fields[id]) ? 0 : value_of(p, p->fields[id], 10, UINT32_MAX);
	region->born = time_in(p, p->fields[id + 1]);
	region->name = unescape(p->fields[p->nr_fields - 1]);
}

/*
 * Parse the four columns that describe a classic BPF filter, starting at index @first.  Files from
 * the first release don't have these columns.
 */
static void parse_filter(const struct parser *p, struct filter *filter, size_t first)
{
	char *const *fields = p->fields + first;

	if (p->nr_fields <= first + 4 || is_none(fields[2]))
		return;
	filter->use = is_none(fields[0]) ? NULL : word(p, fields[0]);
	filter->length = is_none(fields[1]) ? 0 : value_of(p, fields[1], 10, UINT32_MAX);
	filter->pid = value_of(p, fields[2], 10, UINT32_MAX);
	filter->comm = unescape(fields[3]);
}

static void parse_dead(struct parser *p)
{
	struct region *region = append(p->table->dead, p->table->nr_dead);

	parse_region(p, region, 6, 2);
	region->died = time_in(p, p->fields[4]);
	expect(p, region->died, "the time when the code was freed");
	parse_filter(p, &region->filter, 5);
}

static bool has_rows(const struct parser *p)
{
	return p->region->nr_rows || p->table->source.without_rows;
}

static void parse_living(struct parser *p)
{
	uint64_t last_end = p->region ? p->region->end : 0;

	expect(p, !p->region || has_rows(p), "unwind rows for the previous region");
	p->region = append(p->table->living, p->table->nr_living);
	parse_region(p, p->region, 7, 3);
	expect(p, !p->region->start || p->region->start >= last_end, "ascending addresses");
	p->region->layout = word(p, p->fields[2]);
	p->region->owner = unescape(p->fields[5]);
	parse_filter(p, &p->region->filter, 6);
	/* The column "cgroup" is new in version 0.3.0. */
	if (p->nr_fields > 11 && !is_none(p->fields[10]))
		p->region->filter.cgroup = value_of(p, p->fields[10], 10, UINT64_MAX);
}

static uint32_t parse_offset(const struct parser *p, size_t nr_columns)
{
	expect(p, p->region, "a region before this indented line");
	expect(p, p->nr_fields >= nr_columns, "more columns");
	return value_of(p, after(p, p->fields[0], "+"), 16, p->region->end - p->region->start - 1);
}

static const struct jf_cpu_reg *register_named(const struct parser *p, const char *word,
						const struct jf_cpu_reg *registers, size_t count)
{
	while (count && (!registers[count - 1].word || strcmp(word, registers[count - 1].word)))
		count--;
	expect(p, count, "a register's name");
	return &registers[count - 1];
}

static int below_cfa(const struct parser *p, char *field)
{
	return -(int)value_of(p, after(p, field, "cfa-"), 10, JITFRAME_MAX_FRAME);
}

static void parse_returns(const struct parser *p, char *list, struct row *row)
{
	const struct jf_cpu *cpu = p->table->cpu;
	struct place *place;
	char *item;

	while ((item = strsep(&list, ","))) {
		expect(p, row->nr_returns < ARRAY_SIZE(row->returns), "fewer return addresses");
		place = &row->returns[row->nr_returns++];
		if (*item == 'c')
			place->offset = below_cfa(p, item);
		else
			place->reg = register_named(p, item, cpu->returns,
						    ARRAY_SIZE(cpu->returns));
	}
}

static void parse_row(struct parser *p)
{
	uint32_t offset = parse_offset(p, 3);
	struct row *row = append(p->region->rows, p->region->nr_rows);
	const struct jf_cpu *cpu = p->table->cpu;
	char *base, *bp;

	expect(p, row == p->region->rows ? !offset : offset > row[-1].offset, "ascending offsets");
	row->offset = offset;
	if (!strcmp(p->fields[1], "unknown")) {
		row->unknown = word(p, p->fields[2]);
		return;
	}
	base = after(p, p->fields[1], "cfa=");
	row->cfa = value_of(p, cut(p, base, "+"), 10, JITFRAME_MAX_FRAME);
	row->base = register_named(p, base, cpu->bases, ARRAY_SIZE(cpu->bases));
	bp = after(p, p->fields[2], "bp=");
	if (strcmp(bp, "same"))
		row->bp = below_cfa(p, bp);

	if (p->nr_fields == 3) {
		expect(p, !cpu->dwarf_link, "ra=");
		row->returns[row->nr_returns++].offset = -WORD;
	} else if (!strncmp(p->fields[3], "ra=", strlen("ra="))) {
		expect(p, cpu->dwarf_link, "a '# cpu' line before any 'ra='");
		parse_returns(p, after(p, p->fields[3], "ra="), row);
	} else {
		row->origin = value_of(p, cut(p, p->fields[3], "="), 16, UINT64_MAX);
		row->entry = index_in(p, p->fields[3], entry_names, NR_ENTRIES);
		expect(p, row->entry != ENTRY_CALL, "'detour=' or 'copy='");
	}
}

/* Handle a line that starts with '#'.  Only "# cpu MACHINE MASK" in layouts has a meaning. */
static void parse_comment(struct parser *p)
{
	if (p->text != TEXT_LAYOUTS || p->nr_fields < 4 || strcmp(p->fields[1], "cpu"))
		return;
	expect(p, !p->region, "the '# cpu' line to come before the regions");
	p->table->cpu = cpu_named(p->fields[2]);
	if (!p->table->cpu)
		fail(STATUS_FAILED,
		     "%s is from a CPU that this jitframe doesn't know: use a newer jitframe",
		     p->table->source.path);
	p->table->signature_bits = value_of(p, p->fields[3], 16, UINT64_MAX);
}

static char *own_name(char *field)
{
	return is_none(field) ? NULL : checked(strdup(unescape(field)));
}

static void parse_program(struct parser *p)
{
	expect(p, p->nr_fields >= 4, "more columns");
	p->region = living_at(p->table, value_of(p, p->fields[0], 16, UINT64_MAX));
	expect(p, p->region && !p->region->program.known, "the address of a region");
	p->region->program = (struct program){
		.known = true,
		.has_target = true,
		.lineless = index_in(p, p->fields[3], lineless_names, NR_LINELESS),
	};
	p->region->program.type = own_name(p->fields[1]);
	p->region->program.target = own_name(p->fields[2]);
}

static void parse_line(struct parser *p)
{
	uint32_t offset = parse_offset(p, 5);
	struct program *program = &p->region->program;
	struct line *line = append(program->lines, program->nr_lines);

	expect(p, line == program->lines || offset > line[-1].offset, "ascending offsets");
	*line = (struct line){
		.offset = offset,
		.number = value_of(p, p->fields[1], 10, UINT32_MAX),
		.column = value_of(p, p->fields[2], 10, UINT32_MAX),
	};
	line->file = own_name(p->fields[3]) ?: zalloc(1, 1);
	line->text = own_name(p->fields[4]) ?: zalloc(1, 1);
}

static void parse_kept_line(struct parser *p)
{
	struct kept_line *kept = append(p->table->kept, p->table->nr_kept);

	expect(p, p->nr_fields >= 5, "more columns");
	kept->id = value_of(p, p->fields[0], 10, UINT32_MAX);
	kept->order = p->table->nr_kept;
	kept->address = value_of(p, p->fields[1], 16, UINT64_MAX);
	kept->line.number = value_of(p, p->fields[2], 10, UINT32_MAX);
	kept->line.column = value_of(p, p->fields[3], 10, UINT32_MAX);
	kept->line.file = unescape(p->fields[p->nr_fields - 1]);
}

static void parse_target(struct parser *p)
{
	const char *name = unescape(p->fields[0]);
	struct region **named;
	size_t count;

	expect(p, p->nr_fields >= 2, "more columns");
	unescape(p->fields[1]);
	named = regions_named(p->table, name, strlen(name), &count);
	while (count-- && !named[count]->program.has_target && named[count]->died) {
		named[count]->program.has_target = true;
		named[count]->program.target = checked(strdup(p->fields[1]));
	}
}

static void parse_purpose(struct parser *p)
{
	struct region *region;
	struct names *names;

	expect(p, p->nr_fields >= 3, "more columns");
	region = living_at(p->table, value_of(p, p->fields[0], 16, UINT64_MAX));
	expect(p, region, "the address of a region");
	names = &region->program.purposes[index_in(p, p->fields[1], purpose_names, NR_PURPOSES)];
	add_name_to(names, unescape(p->fields[p->nr_fields - 1]));
}

/*
 * Parse @text line by line.  @indented is called for a line that starts with "+OFFSET", which
 * belongs to the region above it, and @outer for any other line that isn't a comment.
 */
static void parse_text(struct table *table, enum text text, void (*outer)(struct parser *p),
		       void (*indented)(struct parser *p))
{
	struct parser p = { .table = table, .text = text };
	char *rest = checked(strdup(table->source.texts[text] ?: "")), *line;

	table->strings[text] = rest;
	if (!strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		rest += strlen(BYTE_ORDER_MARK);
	while ((line = strsep(&rest, "\n"))) {
		p.line++;
		p.nr_fields = split(line, p.fields, MAX_FIELDS);
		if (p.nr_fields && *p.fields[0] == '#')
			parse_comment(&p);
		if (!p.nr_fields || *p.fields[0] == '#')
			continue;
		expect(&p, rest && p.nr_fields <= MAX_FIELDS, "the end of the line");
		if (*p.fields[0] == '+')
			indented(&p);
		else
			outer(&p);
	}
	if (text == TEXT_LAYOUTS)
		expect(&p, p.region ? has_rows(&p) : p.line > 1, "unwind rows");
}

static int by_id(const void *left, const void *right)
{
	const struct kept_line *a = left, *b = right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	return a->order < b->order ? -1 : a->order > b->order;
}

/*
 * Parse the source lines that the module saved from freed programs.  A running kernel may have
 * many, so read_kept_lines() calls this only when they are needed. table->nr_kept must be 0.
 */
void parse_kept_lines(struct table *table)
{
	parse_text(table, TEXT_LINES, parse_kept_line, parse_kept_line);
	if (table->nr_kept)
		qsort(table->kept, table->nr_kept, sizeof(*table->kept), by_id);
}

void parse_table(struct table *table)
{
	table->cpu = cpu_named(NULL);
	parse_text(table, TEXT_LAYOUTS, parse_living, parse_row);
	parse_text(table, TEXT_HISTORY, parse_dead, parse_dead);
	parse_text(table, TEXT_PROGRAMS, parse_program, parse_line);
	parse_text(table, TEXT_PURPOSES, parse_purpose, parse_purpose);
	if (!table->hidden)
		index_dead(table);
	parse_text(table, TEXT_TARGETS, parse_target, parse_target);
	if (!table->source.live)
		parse_kept_lines(table);
}
