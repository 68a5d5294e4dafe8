// SPDX-License-Identifier: GPL-2.0
/* jitframe resolve: from addresses and symbols to names and source lines. */
#include <stdlib.h>

#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/input/load.h"
#include "tool/resolve/arguments.h"
#include "tool/resolve/filter.h"
#include "tool/resolve/notes.h"

static struct table table;

static struct query {
	struct frame frame;
	struct answer answer;
} *queries;
static size_t nr_queries;

static void ask(const struct frame *frame)
{
	struct query *query = append(queries, nr_queries);

	query->frame = *frame;
	query->answer = answer_for(&table, frame);
}

/* Programs of different tags may share a name in the source.  Each gets an answer. */
static bool ask_by_short_name(struct frame frame)
{
	size_t before = nr_queries, count, namesakes, i;
	const char *name = frame.name.start;

	regions_named(&table, name, strlen(name), &count);
	for (i = 0; i < table.nr_living + table.nr_dead; i += namesakes) {
		const struct region *region = regions_by_name(&table)[i];
		const char *full = region->name;

		regions_named(&table, full, strlen(full), &namesakes);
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

/* A pasted trace is full of compiled functions, which nobody expects an answer for. */
static void ask_about(const char *argument)
{
	const struct frame bare = { .name = span_of(argument, argument + strlen(argument)) };
	size_t before = nr_queries, count, i;
	static struct frame **all;
	static size_t nr_all;
	struct frame *frames;

	count = frames_in(argument, &frames);
	*append(all, nr_all) = frames;
	for (i = 0; i < count; i++) {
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
