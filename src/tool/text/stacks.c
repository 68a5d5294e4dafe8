// SPDX-License-Identifier: GPL-2.0
/*
 * Recognize how each tool lays out a stack trace in lines.  The layout gives a frame its time, and
 * tells whether its address is a return address or the exact address of an interrupted instruction.
 * That matters because a return address must get the source line of the call before it.
 */
#include "tool/text/escapes.h"
#include "tool/text/stacks.h"
#include "tool/text/tokens.h"

#define MAX_PREFIX	160	/* how far into a line to look for a time or a log's prefix */

static struct span prefix_of(struct span text)
{
	return size_of(text) > MAX_PREFIX ? span_of(text.start, text.start + MAX_PREFIX) : text;
}

/*
 * Look for a timestamp, and set the line's time and shape from it.  A log has "[   41.201260]", and
 * the header of a perf or ftrace sample has " 41.201260:".
 */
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

/*
 * Recognize a log line by the prefix of the journal ("... kernel: ") or of /dev/kmsg
 * ("4,1,9000000,-;"), and start the line's body after that prefix.
 */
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

/*
 * Is @body a folded stack, such as "a;b;c 12"?  The count comes last, or first in perf report's
 * output.  A semicolon must occur outside quotes, which rules out JSON.
 */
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

/*
 * Does @line look like an indented frame of perf, bpftrace or bcc?  One space of indentation isn't
 * enough, because perf script starts a sample that has no stack with a single space.
 */
static bool is_indented_frame(const struct text_line *line)
{
	struct span rest = line->body;

	if (is_empty(rest) || (rest.start - line->text.start < 2 && *line->text.start != '\t'))
		return false;
	if (is_empty(take_all(&rest, is_word_byte)))
		return starts_with(rest, "[unknown]");
	return is_empty(rest) || is_blank(*rest.start) || *rest.start == '+' || *rest.start == '\'';
}

/* Recognize the "#N " that starts a debugger's frame.  The address of frame #0 is exact. */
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

/*
 * Fill in @line for @text, before its frames are parsed.  @stack is the state left by the previous
 * lines.  A UTF-8 byte order mark is skipped.
 */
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

/* Update @stack after the frames of @line have been parsed, to predict the next line's frame. */
void end_line(struct stack *stack, const struct text_line *line)
{
	if (line->shape == LINE_HEADER) {
		*stack = (struct stack){ line->when, true, ADDRESS_EXACT };
		/*
		 * ftrace records a stack from a call, so even the first frame is a return address.
		 */
		if (ends_with(line->text, "<stack trace>"))
			stack->next = ADDRESS_RETURN;
	} else if (line->enters_exception || ends_with(line->text, "Call trace:") ||
		   ends_with(line->text, "<signal handler called>")) {
		/*
		 * The next frame is an interrupted instruction.  That holds for arm64's "Call
		 * trace:", but not for x86's "Call Trace:".
		 */
		stack->next = ADDRESS_EXACT;
	} else {
		stack->next = line->shape == LINE_INDENTED || stack->in_sample ? ADDRESS_RETURN :
										 ADDRESS_UNKNOWN;
	}
}

/*
 * Is @frame a whole element of a folded stack?  If it is, and FlameGraph has wrapped it as
 * "[unknown <ADDRESS>]", widen @frame to include the wrapper.
 */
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

/*
 * Return the kind of a folded stack's frame, given the text @after it.  The outermost caller comes
 * first.  So the last frame is exact, as is one that exception entry code follows, and all the
 * others are return addresses.
 */
static enum address_kind kind_in_folded(struct span after)
{
	const char *next = find_byte(after, ';');

	return !next || is_exception_entry(span_of(next + 1, after.end)) ? ADDRESS_EXACT :
									   ADDRESS_RETURN;
}

/*
 * Return the kind that the text @before or @after a frame shows, such as "RIP:" in an oops or "<-"
 * in ftrace's output.  Returns ADDRESS_UNKNOWN if there is no such mark.
 */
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

/*
 * Is the frame alone on its line, as in a call trace?  Only a log's "[...]" prefix or an email's
 * ">" may come @before it, and only "[module]" or a mark in parentheses @after it.
 */
static bool stands_alone(struct span before, struct span after)
{
	before = trim_end(before);
	after = trim_start(after);
	return (is_empty(before) || ends_with(before, "]") || ends_with(before, ">")) &&
	       (is_empty(after) || starts_with(after, "[") || starts_with(after, "("));
}

/* Return whether @frame, found in @line, is an exact address, a return address or can't be told. */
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
