// SPDX-License-Identifier: GPL-2.0
/* Collect the cells of a table, and print them in aligned columns. */
#include "tool/base/columns.h"
#include "tool/base/print.h"

void add_cell(struct columns *columns, const char *name)
{
	add_name(&columns->cells, name ?: "", "");
	add_text(&columns->cells, "\t");
}

void add_number_cell(struct columns *columns, uint64_t number)
{
	if (number)
		add_format(&columns->cells, "%" PRIu64 "\t", number);
	else
		add_cell(columns, NULL);
}

void add_address_cell(struct columns *columns, uint64_t address)
{
	add_format(&columns->cells, "%016" PRIx64 "\t", address);
}

void add_time_cell(struct columns *columns, uint64_t time)
{
	if (time)
		add_format(&columns->cells, TIME_FORMAT "\t", time / NSEC_PER_SEC,
			   time % NSEC_PER_SEC);
	else
		add_cell(columns, NULL);
}

/* Append the column titles in @titles, each of which must end in a tab. */
void add_titles(struct columns *columns, const char *titles)
{
	add_text(&columns->cells, titles);
}

void end_row(struct columns *columns)
{
	add_text(&columns->cells, "\n");
}

/*
 * Set columns->widths from the widest cell of each column.  A left-aligned cell that ends its row
 * doesn't count: nothing follows that cell, so a long one need not push the later columns of other
 * rows to the right.
 */
static void measure(struct columns *columns)
{
	const char *cell = buffer_string(&columns->cells);
	size_t column = 0, width;

	for (; *cell; cell += width + 1) {
		width = strcspn(cell, "\t\n");
		if (cell[width] == '\n') {
			column = 0;
			continue;
		}
		if (width > columns->widths[column] &&
		    (cell[width + 1] != '\n' || columns->alignments[column] == '>'))
			columns->widths[column] = width;
		column++;
	}
}

/*
 * Print the next row on standard output, or return false if no row is left.  The first call fixes
 * the column widths, so add all the rows before it.
 */
bool put_next_row(struct columns *columns)
{
	const char *cell;
	size_t column;

	if (!columns->printed)
		measure(columns);
	cell = columns->cells.data + columns->printed;
	if (!*cell)
		return false;
	for (column = 0; *cell != '\n'; column++) {
		int size = strcspn(cell, "\t"), width = columns->widths[column];
		bool is_last = cell[size + 1] == '\n';

		if (columns->alignments[column] == '<')
			width = is_last ? 0 : -width;
		printf("%*.*s%c", width, size, cell, is_last ? '\n' : ' ');
		cell += size + 1;
	}
	columns->printed = cell + 1 - columns->cells.data;
	return true;
}
