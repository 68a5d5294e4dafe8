// SPDX-License-Identifier: GPL-2.0
/*
 * jitframe show: print a region's unwind rows, interleaved with its source lines.  A row says where
 * the return address and the caller's frame pointer are, from one offset in the code up to the next
 * row's.
 */
#include <stdlib.h>
#include <string.h>

#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/cmd/region.h"
#include "tool/input/load.h"
#include "tool/input/programs.h"
#include "tool/resolve/arguments.h"

static struct table table;
static struct selection chosen;
static struct columns columns;

/* Print where @row's return addresses are, as the layouts file does: a register, or "cfa-N". */
static void json_returns(const struct row *row)
{
	const struct place *place;
	char offset[16];

	json_open("ra", '[');
	for (place = row->returns; place < row->returns + row->nr_returns; place++) {
		snprintf(offset, sizeof(offset), "cfa%d", place->offset);
		json_string(NULL, place->reg ? place->reg->word : offset);
	}
	json_close(']');
}

static void json_row(const struct row *row)
{
	json_open(NULL, '{');
	json_number("offset", row->offset);
	json_string("unknown", row->unknown);
	if (!row->unknown) {
		json_string("base", row->base->word);
		json_number("cfa", row->cfa);
		json_number("bp", row->bp);
		json_returns(row);
		json_string("entry", entry_names[row->entry]);
		json_address("origin", row->origin);
	}
	json_close('}');
}

static void json_details(struct region *region)
{
	const struct program *program = program_of(&table, region);
	size_t i;

	json_open(NULL, '{');
	json_region(&table, region);
	json_open("rows", '[');
	for (i = 0; i < region->nr_rows; i++)
		json_row(&region->rows[i]);
	json_close(']');
	json_open("lines", '[');
	for (i = 0; i < program->nr_lines; i++) {
		json_open(NULL, '{');
		json_number("offset", program->lines[i].offset);
		json_string("file", program->lines[i].file);
		json_id("line", program->lines[i].number);
		json_id("column", program->lines[i].column);
		json_string("source", program->lines[i].text);
		json_close('}');
	}
	json_close(']');
	json_string("no_line", program->nr_lines ? NULL : why_no_line(program));
	json_close('}');
}

static void put_place(const char *what, const struct row *row, const struct place *place)
{
	if (place->reg)
		printf("%s in %s", what, place->reg->name);
	else
		printf("%s at %s%+d", what, row->base->name, row->cfa + place->offset);
}

static void put_row(const struct row *row)
{
	const char *frame_pointer = table.cpu->bases[JITFRAME_BP].name;

	printf("  +0x%04x  ", row->offset);
	if (row->unknown) {
		printf("unknown: %s\n", row->unknown);
		return;
	}
	if (row->entry == ENTRY_CALL)
		put_place("return address", row, row->returns);
	else
		printf("%s %016" PRIx64 ", whose %s is %s%+d",
		       row->entry == ENTRY_COPY ? "copy of" : "detour from", row->origin,
		       table.cpu->bases[JITFRAME_SP].name, row->base->name, row->cfa);
	if (row->nr_returns > 1)
		put_place(", the traced function's", row, row->returns + 1);
	if (row->bp)
		printf(", %s saved at %s%+d\n", frame_pointer, row->base->name, row->cfa + row->bp);
	else
		printf(", %s unchanged\n", frame_pointer);
}

static void put_line(const struct line *line)
{
	if (!line->number)
		return;
	printf("  +0x%04x      ", line->offset);
	put_name(stdout, line->file);
	printf(":%u:%s", line->number, *line->text ? " " : "");
	put_text(stdout, line->text);
	putchar('\n');
}

static void put_details(struct region *region)
{
	const struct program *program = program_of(&table, region);
	size_t row = 0, line = 0;

	put_next_row(&columns);
	while (row < region->nr_rows || line < program->nr_lines) {
		if (line == program->nr_lines ||
		    (row < region->nr_rows &&
		     region->rows[row].offset <= program->lines[line].offset))
			put_row(&region->rows[row++]);
		else
			put_line(&program->lines[line++]);
	}
	if (!program->nr_lines && why_no_line(program))
		printf("  no lines: %s\n", why_no_line(program));
}

static struct region *region_at_argument(const char *argument)
{
	struct region *region = NULL;
	struct frame *frames;
	size_t count = frames_in(argument, &frames);

	if (count == 1 && frames->address) {
		need_addresses(&table);
		region = living_at(&table, frames->address);
	}
	free_frames(frames, count);
	if (!region)
		fail(STATUS_NO, "no region has the name or the address '%s'; %s", argument,
		     "try 'jitframe list', or 'jitframe resolve' for freed code");
	return region;
}

/* Choose the regions that are called @word.  If there are none, take @word as an address. */
static void choose_by_word(const char *word)
{
	size_t i;

	for (i = 0; i < table.nr_living; i++)
		if (matches_name(&table.living[i], word))
			*append(chosen.regions, chosen.count) = &table.living[i];
	if (!chosen.count)
		*append(chosen.regions, chosen.count) = region_at_argument(word);
}

enum status do_show(char **args)
{
	size_t i;

	if (args[1])
		check_selectors(args);
	read_table(&table);
	if (args[1])
		chosen = select_regions(table.living, table.nr_living, args);
	else
		choose_by_word(*args);

	warn_if_hidden(&table);
	if (options.json)
		json_open(NULL, '[');
	else
		tabulate(&columns, &table, chosen);
	for (i = 0; i < chosen.count; i++)
		(options.json ? json_details : put_details)(chosen.regions[i]);
	if (options.json)
		json_close(']');
	return STATUS_OK;
}
