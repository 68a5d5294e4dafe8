/* SPDX-License-Identifier: GPL-2.0 */
/* A printed table whose columns are as wide as their contents. */
#ifndef _JF_TOOL_BASE_COLUMNS_H
#define _JF_TOOL_BASE_COLUMNS_H

#include "tool/base/buffer.h"

#define MAX_COLUMNS	13

struct columns {
	const char *alignments;		/* for each column: '<' for left, '>' for right */
	struct buffer cells;		/* a tab ends each cell, and a newline each row */
	size_t printed;			/* how many bytes of cells have been printed */
	size_t widths[MAX_COLUMNS];
};

/* Append a cell to the current row.  A NULL name, or a number or time of 0, is printed as "-". */
void add_cell(struct columns *columns, const char *name);
void add_number_cell(struct columns *columns, uint64_t number);
void add_address_cell(struct columns *columns, uint64_t address);
void add_time_cell(struct columns *columns, uint64_t time);
void add_titles(struct columns *columns, const char *titles);
void end_row(struct columns *columns);
bool put_next_row(struct columns *columns);

#endif /* _JF_TOOL_BASE_COLUMNS_H */
