// SPDX-License-Identifier: GPL-2.0
/*
 * Find the time since boot in a line of input.  The kernel's log has "[   41.201260]", /dev/kmsg
 * has "4,1,41201260,-;", the header of a perf or ftrace sample has " 41.201260:", and systemd's
 * journal has a field for the time.
 */
#include "tool/text/prefixes.h"
#include "tool/text/times.h"
#include "tool/text/tokens.h"

#define TIME_FIELD	"_MONOTONIC_TIMESTAMP"

/*
 * Return the last time that the start of @line has.  A line with several has passed through
 * several logs, and the last time is that of the event itself.
 */
struct moment time_in(struct span line)
{
	struct span rest = head_of(line), before, after;
	struct moment found = {};
	const char *point;
	uint64_t time;

	if (find_kmsg_header(line, &after) && parse_microseconds(after, &time))
		found = (struct moment){ LOG_TIME, time };
	for (; (point = find_byte(rest, '.')); rest.start = point + 1) {
		before = span_of(line.start, point);
		after = span_of(take_all_last(&before, is_digit).start, line.end);
		/* Anything else before the digits makes them a time of day, or a difference. */
		if (!(is_empty(before) || is_blank(before.end[-1]) || ends_with(before, "[")) ||
		    !take_time(&after, &time))
			continue;
		/* "dmesg -d" has a difference after the "<", and "dmesg --json" has "time". */
		if (starts_with(after, ":"))
			found = (struct moment){ SAMPLE_TIME, time };
		else if (starts_with(trim_start(after), "]") || starts_with(after, " <") ||
			 ends_with(trim_end(before), "\"time\":"))
			found = (struct moment){ LOG_TIME, time };
	}
	return found;
}

static bool is_not_word_byte(char c)
{
	return !is_word_byte(c);
}

static bool is_field_name_byte(char c)
{
	return (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
}

/* Is @line one field of a journal entry, as in "journalctl -o export" or "-o json-pretty"? */
static bool is_field(struct span line)
{
	if (find_byte(take_all(&line, is_not_word_byte), '{'))
		return false;
	return !is_empty(take_all(&line, is_field_name_byte)) &&
	       (starts_with(line, "=") || starts_with(line, "\""));
}

/*
 * Update @when from the journal's fields in @line.  _SOURCE_MONOTONIC_TIMESTAMP is the kernel's own
 * time of the message.  __MONOTONIC_TIMESTAMP is when journald read it, so it is the second choice.
 */
static void read_time_fields(struct span line, struct moment *when)
{
	const char *const start = line.start;
	const char *field;
	uint64_t time;

	while ((field = find_text(line, TIME_FIELD))) {
		const bool is_source = ends_with(span_of(start, field), "_SOURCE");

		line.start = field + strlen(TIME_FIELD);
		take_all(&line, is_not_word_byte);
		if (parse_microseconds(take_all(&line, is_digit), &time) &&
		    (is_source || when->source != LOG_TIME))
			*when = (struct moment){ is_source ? LOG_TIME : JOURNAL_TIME, time };
	}
}

/*
 * If @line has the message of a journal entry, return the time of that entry.  Call this for every
 * line, with the same @known, which keeps the time among the entry's earlier lines.  The fields of
 * an entry come in any order, so the time may also be in @ahead, the text after @line.
 */
struct moment time_of_journal_entry(struct moment *known, struct span line, struct span ahead)
{
	struct moment when;

	if (known->source && !is_field(line))
		*known = (struct moment){};
	read_time_fields(line, known);
	when = *known;
	if (when.source && !is_field(line))
		*known = (struct moment){};
	if (!find_text(line, JOURNAL_MESSAGE))
		return (struct moment){};
	while (is_field(line) && !is_empty(ahead)) {
		line = take_line(&ahead);
		if (is_field(line))
			read_time_fields(line, &when);
	}
	return when;
}
