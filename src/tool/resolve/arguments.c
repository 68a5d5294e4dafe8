// SPDX-License-Identifier: GPL-2.0
/* Parse a command-line argument into frames, with the scanner that also reads standard input. */
#include <stdlib.h>

#include "tool/resolve/arguments.h"
#include "tool/text/scan.h"
#include "tool/text/tokens.h"

static struct frame *found;
static size_t nr_found;

/* The scanner's callback: append a copy of @frame, with its own copy of the name, to found[]. */
static void keep(const struct frame *frame, struct edits *edits)
{
	struct frame *copy = append(found, nr_found);
	const char *name = checked(strndup(frame->name.start, size_of(frame->name)));

	*copy = *frame;
	copy->name = span_of(name, name + size_of(frame->name));
	copy->input_line = 0;
}

/*
 * Parse @argument, which is a hexadecimal number, a symbol with an offset, or text pasted from a
 * log.  Returns the number of frames in it, and sets *@frames to an array for free_frames().
 *
 * In these frames the only valid span is the name, and name.start is also a NUL-terminated string.
 */
size_t frames_in(const char *argument, struct frame **frames)
{
	const struct span text = span_of(argument, argument + strlen(argument));
	struct scanner scanner = { .found = keep };
	struct frame number = { .name = span_of(argument, argument) };

	found = NULL;
	nr_found = 0;
	if (parse_hex(text, &number.address))
		keep(&number, NULL);
	else
		scan(&scanner, text, INPUT_ENDS);
	free_scanner(&scanner);
	*frames = found;
	return nr_found;
}

void free_frames(struct frame *frames, size_t count)
{
	while (count--)
		free((void *)frames[count].name.start);
	free(frames);
}
