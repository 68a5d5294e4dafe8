// SPDX-License-Identifier: GPL-2.0
/*
 * jitframe resolve: turn addresses and symbols in generated code into names and source lines.  This
 * file handles frames given as arguments.  With no arguments, run_filter() annotates standard
 * input.
 */
#include <stdlib.h>

#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/input/load.h"
#include "tool/resolve/arguments.h"
#include "tool/resolve/filter.h"
#include "tool/resolve/lookup.h"
#include "tool/resolve/notes.h"

static struct table table;

static struct query {
	struct frame frame;
	struct answer answer;
} *queries;
static size_t nr_queries;

/* Look @frame up, and append it with its answer to queries[]. */
static void ask(const struct frame *frame)
{
	struct query *query = append(queries, nr_queries);

	query->frame = *frame;
	query->answer = answer_for(&table, frame);
}

/*
 * Look up a frame whose name may lack the "bpf_prog_TAG_" prefix.  Programs with different tags can
 * have the same name in their source, so append a query for each full name that fits the frame.
 * Returns true if any query was appended.
 */
static bool ask_by_short_name(struct frame frame)
{
	size_t before = nr_queries, count, nr_same_name, i;
	const char *name = frame.name.start;

	regions_named(&table, name, strlen(name), &count);
	for (i = 0; i < table.nr_living + table.nr_dead; i += nr_same_name) {
		const struct region *region = regions_by_name(&table)[i];
		const char *full = region->name;

		regions_named(&table, full, strlen(full), &nr_same_name);
		if (!is_called(region, name))
			continue;
		frame.name = span_of(full, full + strlen(full));
		ask(&frame);
		if (!says_something(&queries[nr_queries - 1].answer) ||
		    (!count && queries[nr_queries - 1].answer.is_outside))
			nr_queries--;
	}
	return nr_queries > before;
}

/*
 * Append a query for each frame in @argument.  A pasted trace is full of compiled functions, so
 * symbols that name no region are skipped.  If that leaves no query at all, the last symbol is
 * reported as unknown.  An argument without frames is tried as a bare name.
 */
static void ask_about(const char *argument)
{
	const struct frame bare = { .name = span_of(argument, argument + strlen(argument)) };
	size_t before = nr_queries, count, i;
	/* The queries point to the frames' names, so keep every array until the command exits. */
	static struct frame **all;
	static size_t nr_all;
	struct frame *frames;

	count = frames_in(argument, &frames);
	*append(all, nr_all) = frames;
	for (i = 0; i < count; i++) {
		if (frames[i].damage > MAY_BE_CUT)
			fail(STATUS_USAGE, "'%s' holds only half of a frame; give the whole frame",
			     argument);
		/* Whoever types a frame as an argument may leave out its size. */
		frames[i].damage = WHOLE;
		if (frames[i].address || is_empty(frames[i].name))
			ask(&frames[i]);
		else if (!ask_by_short_name(frames[i]) && i == count - 1 && nr_queries == before)
			ask(&frames[i]);
	}
	if (!count && !ask_by_short_name(bare))
		fail(STATUS_USAGE, "'%s' holds no address or symbol; %s", argument,
		     "to annotate a file, give it as standard input");
}

static void put_query(const struct query *query)
{
	const struct answer *answer = &query->answer;
	struct buffer text = {};

	if (answer->address || is_empty(query->frame.name))
		add_format(&text, "%016" PRIx64 " ", query->frame.address ?: answer->address);
	else
		add_format(&text, "%s+0x%" PRIx64 " ", query->frame.name.start,
			   query->frame.offset);
	add_answer(&text, answer, WITH_NAME | WITH_LINE | WITH_NOTES, STYLE_ALONE);
	put_text(stdout, buffer_string(&text));
	putchar('\n');
	free(text.data);
}

enum status do_resolve(char **args)
{
	enum status status = STATUS_OK;
	size_t i;

	if (!*args) {
		run_filter();
		return STATUS_OK;
	}
	read_table_without_rows(&table);
	need_addresses(&table);
	for (; *args; args++)
		ask_about(*args);

	if (options.json)
		json_open(NULL, '[');
	for (i = 0; i < nr_queries; i++) {
		if (!queries[i].answer.match.region)
			status = STATUS_NO;
		if (options.json)
			json_answer(&queries[i].answer, 0);
		else
			put_query(&queries[i]);
	}
	if (options.json)
		json_close(']');
	return status;
}
