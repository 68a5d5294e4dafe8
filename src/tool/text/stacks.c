// SPDX-License-Identifier: GPL-2.0
#include "tool/text/escapes.h"
#include "tool/text/stacks.h"
#include "tool/text/tokens.h"

#define MAX_PREFIX	160	/* of what comes before a line's time */

static struct span prefix_of(struct span text)
{
	return size_of(text) > MAX_PREFIX ? span_of(text.start, text.start + MAX_PREFIX) : text;
}

/* "[   41.201260]" in a log, and " 41.201260:" in a sample's header. */
static void find_time(struct text_line *line)
{
	struct span rest = prefix_of(line->text), before, after;
	const char *point;
	uint64_t time;

	for (; (point = find_byte(rest, '.')); rest.start = point + 1) {
		before = span_of(line->text.start, point);
		after = span_of(take_all_last(&before, is_digit).start, line->text.end);
		if (!take_time(&after, &time))
			continue;
		if (ends_with(trim_end(before), "[") && take(&after, "]")) {
			line->when = (struct moment){ LOG_TIME, time };
			line->shape = LINE_LOGGED;
			line->body = trim_start(after);
			return;
		}
		if ((is_empty(before) || is_blank(before.end[-1])) && starts_with(after, ":")) {
			line->when = (struct moment){ SAMPLE_TIME, time };
			line->shape = LINE_HEADER;
			return;
		}
	}
}

/* The journal's and /dev/kmsg's. */
static void find_other_prefix(struct text_line *line)
{
	const char *tag = find_text(prefix_of(line->text), " kernel: ");
	struct span rest = line->text;
	int numbers = 0;

	while (!is_empty(take_all(&rest, is_digit)) && take(&rest, ","))
		numbers++;
	if (numbers == 3 && find_byte(prefix_of(rest), ';'))
		rest.start = find_byte(rest, ';') + 1;
	else if (tag)
		rest.start = tag + strlen(" kernel: ");
	else
		return;
	line->shape = LINE_LOGGED;
	line->body = trim_start(rest);
}

/* A count comes last, or first in perf's reports.  JSON has semicolons only in its strings. */
static bool is_folded(struct span body)
{
	struct span rest = body;
	const char *quote;

	if (!find_byte(body, ';') || find_text(body, "; "))
		return false;
	if ((is_empty(take_all_last(&rest, is_digit)) || !ends_with(rest, " ")) &&
	    (is_empty(take_all(&rest, is_digit)) || !starts_with(rest, " ")))
		return false;
	while ((quote = find_quote(body)) && !find_byte(span_of(body.start, quote), ';')) {
		quote = find_quote(span_of(quote + 1, body.end));
		if (!quote)
			return true;
		body.start = quote + 1;
	}
	return find_byte(body, ';');
}

/* perf script gives a sample that has no stack after a single space. */
static bool is_indented_frame(const struct text_line *line)
{
	struct span rest = line->body;

	if (is_empty(rest) || (rest.start - line->text.start < 2 && *line->text.start != '\t'))
		return false;
	if (is_empty(take_all(&rest, is_word_byte)))
		return starts_with(rest, "[unknown]");
	return is_empty(rest) || is_blank(*rest.start) || *rest.start == '+' || *rest.start == '\'';
}

static void find_number(struct text_line *line)
{
	struct span rest = line->body, number;

	number = take(&rest, "#") ? take_all(&rest, is_digit) : span_of(rest.end, rest.end);
	if (is_empty(number) || !starts_with(rest, " "))
		return;
	line->shape = LINE_NUMBERED;
	if (size_of(number) == 1 && *number.start == '0')
		line->expected = ADDRESS_EXACT;
}

void begin_line(struct stack *stack, struct text_line *line, struct span text)
{
	take(&text, "\xef\xbb\xbf");
	text = trim_end(text);
	*line = (struct text_line){ text, trim_start(text), .expected = stack->next };
	if (stack->in_sample && (is_empty(text) || !is_blank(*text.start)))
		*stack = (struct stack){};
	line->when = stack->when;

	if (!starts_with(text, "\t"))
		find_time(line);
	if (line->shape == LINE_OTHER && is_indented_frame(line))
		line->shape = LINE_INDENTED;
	if (line->shape == LINE_OTHER)
		find_other_prefix(line);
	if (line->shape == LINE_OTHER || line->shape == LINE_LOGGED)
		find_number(line);
	if (line->shape == LINE_OTHER && is_folded(line->body))
		line->shape = LINE_FOLDED;
}

void end_line(struct stack *stack, const struct text_line *line)
{
	if (line->shape == LINE_HEADER) {
		*stack = (struct stack){ line->when, true, ADDRESS_EXACT };
		/* ftrace takes a trace by a call. */
		if (ends_with(line->text, "<stack trace>"))
			stack->next = ADDRESS_RETURN;
	} else if (line->enters_exception || ends_with(line->text, "Call trace:") ||
		   ends_with(line->text, "<signal handler called>")) {
		/* That spelling of the title comes before the interrupted instruction. */
		stack->next = ADDRESS_EXACT;
	} else {
		stack->next = line->shape == LINE_INDENTED || stack->in_sample ? ADDRESS_RETURN :
										 ADDRESS_UNKNOWN;
	}
}

/* If @frame is all of one in a folded stack, widen it to FlameGraph's "[unknown <...>]". */
bool is_folded_frame(const struct text_line *line, struct span *frame)
{
	struct span before = span_of(line->body.start, frame->start);
	struct span after = span_of(frame->end, line->body.end);
	struct span wide;

	if (line->shape != LINE_FOLDED || (take_last(&before, "[unknown <") && !take(&after, ">]")))
		return false;
	wide = span_of(before.end, after.start);
	if (!is_empty(before) && !ends_with(before, ";") && !ends_with(before, " "))
		return false;
	if (!is_empty(after) && !starts_with(after, ";") && !starts_with(after, " ") &&
	    !starts_with(after, "_["))
		return false;
	*frame = wide;
	return true;
}

/* Folded stacks begin at the root. */
static enum address_kind kind_in_folded(struct span after)
{
	const char *next = find_byte(after, ';');

	return !next || is_exception_entry(span_of(next + 1, after.end)) ? ADDRESS_EXACT :
									   ADDRESS_RETURN;
}

/* The words by which the kernel's dumps and ftrace mark a frame. */
static enum address_kind kind_by_marks(struct span before, struct span after)
{
	static const char *const exact[] = { "RIP:", "pc :", "PC:", "PC is at", " IP:" };
	static const char *const returns[] = { "lr :", "LR:", "LR is at", "<-", "?" };
	size_t i;

	if (ends_with(after, "(P)") || ends_with(after, "(L)"))
		return ends_with(after, "(P)") ? ADDRESS_EXACT : ADDRESS_RETURN;
	take_last(&before, "0010:");
	before = trim_end(before);
	for (i = 0; i < ARRAY_SIZE(exact); i++)
		if (ends_with(before, exact[i]))
			return ADDRESS_EXACT;
	for (i = 0; i < ARRAY_SIZE(returns); i++)
		if (ends_with(before, returns[i]))
			return ADDRESS_RETURN;
	return ADDRESS_UNKNOWN;
}

/* Only a module's name or a mark follows it, and only a prefix or a quotation's mark leads it. */
static bool stands_alone(struct span before, struct span after)
{
	before = trim_end(before);
	after = trim_start(after);
	return (is_empty(before) || ends_with(before, "]") || ends_with(before, ">")) &&
	       (is_empty(after) || starts_with(after, "[") || starts_with(after, "("));
}

enum address_kind kind_of(const struct text_line *line, const struct frame *frame)
{
	const enum address_kind in_trace = line->expected ?: ADDRESS_RETURN;
	struct span before = span_of(line->body.start, frame->whole.start);
	struct span after = span_of(frame->whole.end, line->body.end);
	enum address_kind marked;

	if (frame->syntax == IN_FOLDED)
		return kind_in_folded(after);
	if (frame->whole.start < line->body.start)
		return ADDRESS_UNKNOWN;
	if (line->shape == LINE_INDENTED && is_empty(before) && !frame->size)
		return line->expected;
	if (line->shape == LINE_HEADER && !is_empty(frame->label) && frame->address)
		return ADDRESS_EXACT;
	marked = kind_by_marks(before, after);
	if (marked)
		return marked;
	if (line->shape == LINE_NUMBERED || ends_with(before, "=> "))
		return in_trace;
	if (stands_alone(before, after) &&
	    (frame->size || line->shape == LINE_LOGGED || *frame->whole.start == '['))
		return in_trace;
	return ADDRESS_UNKNOWN;
}
