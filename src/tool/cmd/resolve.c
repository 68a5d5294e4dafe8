// SPDX-License-Identifier: GPL-2.0
/* jitframe resolve: from addresses to names and source lines. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/input/load.h"
#include "tool/input/programs.h"
#include "tool/input/scan.h"
#include "tool/input/source.h"

#define MAX_NAMESAKES	16
#define CACHE_SIZE	4096

struct answer {
	uint64_t address;
	struct match match;
	const struct line *line;
	const char *no_line;
};

static struct table table;
static bool may_be_stale;

/* One address can have had thousands of regions, and profiles repeat addresses. */
static struct cached {
	uint64_t address;
	struct match match;
} cache[CACHE_SIZE];

static void refresh(void)
{
	if (may_be_stale && source_has_changed(&table.source)) {
		free_table(&table);
		memset(cache, 0, sizeof(cache));
		read_table(&table);
		need_addresses(&table);
	}
	may_be_stale = false;
}

static struct answer answer_for(uint64_t address)
{
	struct cached *cached = &cache[address % CACHE_SIZE];
	struct answer answer = { .address = address };
	const struct program *program;

	if (cached->address != address)
		*cached = (struct cached){ address, look_up(&table, address) };
	answer.match = cached->match;
	if (answer.match.region) {
		program = program_of(&table, answer.match.region);
		answer.line = line_at(program, address - answer.match.region->start);
		answer.no_line = answer.line ? NULL : why_no_line(program);
	}
	return answer;
}

/* Why the time of --at doesn't settle it, or NULL. */
static const char *doubt_about(const struct region *region)
{
	if (!options.has_time)
		return NULL;
	if (options.time < table.complete_from && (!region || !region->born))
		return "the history doesn't reach back to that time";
	if (!table.source.live && table.source.time && options.time > table.source.time &&
	    (!region || !region->died))
		return "that time is after the export";
	return NULL;
}

static void put_notes(const struct answer *answer)
{
	const struct match *match = &answer->match;
	const char *doubt = doubt_about(match->region);

	if (match->region && match->region->died) {
		fputs("; freed at ", stdout);
		put_time(match->region->died);
	}
	if (match->earlier) {
		fputs("; ", stdout);
		put_name(stdout, match->earlier->name);
		fputs(" was here until ", stdout);
		put_time(match->earlier->died);
	}
	if (match->nr_earlier > 1)
		printf(", and %zu more before it", match->nr_earlier - 1);
	if (doubt)
		printf("; %s", doubt);
	if (answer->no_line)
		printf("; no line: %s", answer->no_line);
}

static void put_place(const struct line *line)
{
	put_name(stdout, line->file);
	printf(":%u", line->number);
}

static void put_answer(const struct answer *answer)
{
	const struct region *region = answer->match.region;

	if (region) {
		put_name(stdout, region->name);
		printf("+0x%" PRIx64, answer->address - region->start);
	} else {
		fputs("unknown", stdout);
	}
	if (answer->line) {
		putchar(' ');
		put_place(answer->line);
	}
	put_notes(answer);
}

static void json_life(const struct region *region)
{
	json_string("name", region->name);
	json_string("kind", region->kind);
	json_id("id", region->id);
	json_time("born", region->born);
	json_time("died", region->died);
}

/* @input_line is 0 for an argument. */
static void json_answer(const struct answer *answer, uint64_t input_line)
{
	const struct match *match = &answer->match;

	json_open(NULL, '{');
	if (input_line)
		json_number("input_line", input_line);
	json_address("address", answer->address);
	json_bool("found", match->region);
	if (match->region) {
		json_life(match->region);
		json_number("offset", answer->address - match->region->start);
		json_string("file", answer->line ? answer->line->file : NULL);
		json_id("line", answer->line ? answer->line->number : 0);
		json_string("no_line", answer->no_line);
	}
	if (match->earlier) {
		json_open("earlier", '{');
		json_life(match->earlier);
		json_number("count", match->nr_earlier);
		json_close('}');
	}
	json_string("doubt", doubt_about(match->region));
	json_close('}');
}

static bool same_place(const struct line *a, const struct line *b)
{
	return a && b && a->number == b->number && !strcmp(a->file, b->file);
}

/* A symbol lacks only its line.  Programs can share a name: then all must agree. */
static struct answer answer_for_symbol(const struct token *token)
{
	size_t count, i;
	struct region **named = living_named(&table, token->name, &count);
	struct answer agreed = {}, answer;

	for (i = 0; i < count && count <= MAX_NAMESAKES; i++) {
		uint64_t size = named[i]->end - named[i]->start;

		if (token->value >= size || (token->size && token->size != size))
			continue;
		answer = answer_for(named[i]->start + token->value);
		if (answer.match.region != named[i])
			continue;
		if (!same_place(answer.line, agreed.line ?: answer.line))
			return (struct answer){};
		agreed = answer;
	}
	return agreed;
}

static void annotate(const struct token *token)
{
	static uint64_t last_line, last_address;
	struct answer answer;

	refresh();
	answer = token->name ? answer_for_symbol(token) : answer_for(token->value);
	/* perf script gives an address, and then the symbol for it. */
	if (!answer.match.region ||
	    (token->name && token->line == last_line && answer.address == last_address))
		return;
	last_line = token->line;
	last_address = answer.address;

	if (options.json) {
		json_answer(&answer, token->line);
		return;
	}
	fputs(" (", stdout);
	if (token->name)
		put_place(answer.line);
	else
		put_answer(&answer);
	putchar(')');
}

static enum status filter(void)
{
	struct scanner scanner = { .copy = options.json ? NULL : stdout, .found = annotate };
	static char chunk[1 << 16];
	bool first = true, flowing;
	struct stat input;
	ssize_t size;

	/* What comes down a pipe may be younger than the table. */
	flowing = !fstat(STDIN_FILENO, &input) && !S_ISREG(input.st_mode);
	while ((size = read(STDIN_FILENO, chunk, sizeof(chunk)))) {
		if (size < 0 && errno == EINTR)
			continue;
		if (size < 0)
			fail(STATUS_FAILED, "can't read the input: %m");
		if (first && size >= 2 &&
		    (!memcmp(chunk, "\xff\xfe", 2) || !memcmp(chunk, "\xfe\xff", 2)))
			fail(STATUS_FAILED,
			     "the input is UTF-16: convert it with 'iconv -f utf-16'");
		first = false;
		may_be_stale = flowing;
		scan(&scanner, chunk, size);
		flush_output();
	}
	scan_end(&scanner);
	return STATUS_OK;
}

static uint64_t *parse_arguments(char **args, size_t *count)
{
	uint64_t *all = NULL, *some;
	size_t i, nr;

	for (*count = 0; *args; args++) {
		nr = addresses_in(*args, &some);
		if (!nr)
			fail(STATUS_USAGE, "'%s' holds no address; %s", *args,
			     "to annotate a file, give it as standard input");
		for (i = 0; i < nr; i++)
			*append(all, *count) = some[i];
		free(some);
	}
	return all;
}

enum status do_resolve(char **args)
{
	enum status status = STATUS_OK;
	size_t count, i;
	uint64_t *addresses = parse_arguments(args, &count);

	read_table(&table);
	need_addresses(&table);
	if (!count)
		return filter();

	if (options.json)
		json_open(NULL, '[');
	for (i = 0; i < count; i++) {
		struct answer answer = answer_for(addresses[i]);

		if (!answer.match.region)
			status = STATUS_NO;
		if (options.json) {
			json_answer(&answer, 0);
			continue;
		}
		printf("%016" PRIx64 " ", answer.address);
		put_answer(&answer);
		putchar('\n');
	}
	if (options.json)
		json_close(']');
	free(addresses);
	return status;
}
