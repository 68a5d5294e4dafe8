// SPDX-License-Identifier: GPL-2.0
/*
 * Describe each line of the input, before its frames are parsed.  The description doesn't depend on
 * the prefix that a log or a mail has added.  It also says whether the line may be only the rest of
 * the previous line, because wrapping can move any word of a sentence to the start of a line, where
 * the word would look like a frame of a stack trace.
 */
#include "tool/text/escapes.h"
#include "tool/text/lines.h"
#include "tool/text/times.h"

#define TAIL_SIZE	32
#define MIN_WRAPPED	40	/* no line that is shorter was wrapped just before a blank */
#define REGISTER_LINES	16	/* an oops has up to this many lines between two frames */
#define MAX_WRAPS	2	/* how many times a line is expected to have been wrapped */

/* Copy the start of @text into @to. */
void save(struct saved *to, struct span text)
{
	to->size = size_of(head_of(text));
	memcpy(to->bytes, text.start, to->size);
}

/* Append the end of @text to @tail, and keep only the last TAIL_SIZE bytes of @tail. */
static void extend_tail(struct saved *tail, struct span text)
{
	size_t kept;

	if (size_of(text) > TAIL_SIZE)
		text.start = text.end - TAIL_SIZE;
	kept = tail->size < TAIL_SIZE - size_of(text) ? tail->size : TAIL_SIZE - size_of(text);
	memmove(tail->bytes, tail->bytes + tail->size - kept, kept);
	memcpy(tail->bytes + kept, text.start, size_of(text));
	tail->size = kept + size_of(text);
}

/* Does @text end with @words, whatever blanks are among them?  @words must have no blanks. */
static bool ends_with_words(struct span text, const char *words)
{
	const char *end = words + strlen(words);

	while (end > words) {
		text = trim_end(text);
		if (is_empty(text) || *--text.end != *--end)
			return false;
	}
	return is_empty(text) || !is_word_byte(text.end[-1]) || !is_word_byte(*words);
}

/*
 * Do @words come just before @place in @line?  @words must be given without blanks.  The words may
 * start on an earlier line, as when a mail client has wrapped the line after "RIP:".
 */
bool comes_after(const struct text_line *line, const char *place, const char *words)
{
	const struct span before = trim_end(span_of(line->text.start, place));
	struct span lead = span_of(line->body.text.start, before.end);
	struct saved joined;

	if (ends_with_words(before, words))
		return true;
	if (lead.end <= lead.start)
		return ends_with_words(saved_text(&line->past->tail), words);
	if (size_of(lead) >= strlen(words))
		return false;
	save(&joined, saved_text(&line->past->tail));
	extend_tail(&joined, lead);
	return ends_with_words(saved_text(&joined), words);
}

/* Does @text end like the title of a stack trace, such as "Call Trace:" or "<TASK>"? */
static bool ends_like_title(struct span text)
{
	return ends_with(text, "race:") || ends_with(text, "TASK>") || ends_with(text, "IRQ>") ||
	       ends_with(text, "NMI>");
}

/* Does a new stack trace start after @line?  bpftrace starts each with a line such as "@name[". */
bool is_title(const struct text_line *line)
{
	return line->shape == LINE_HEADER || ends_with(line->text, "race:") ||
	       (starts_with(line->body.text, "@") && ends_with(line->text, "["));
}

/*
 * Is @text a folded stack, such as "a;b;c 12"?  The count comes last, or first in perf report's
 * output.  A semicolon must occur outside quotes, which rules out JSON.
 */
static bool is_folded(struct span text)
{
	struct span rest = text;
	const char *quote;

	if (!find_byte(text, ';') || find_text(text, "; "))
		return false;
	if ((is_empty(take_all_last(&rest, is_digit)) || !ends_with(rest, " ")) &&
	    (is_empty(take_all(&rest, is_digit)) || !starts_with(rest, " ")))
		return false;
	while ((quote = find_quote(text)) && !find_byte(span_of(text.start, quote), ';')) {
		quote = find_quote(span_of(quote + 1, text.end));
		if (!quote)
			return true;
		text.start = quote + 1;
	}
	return find_byte(text, ';');
}

/*
 * Is @frame a whole element of a folded stack?  If it is, and FlameGraph has wrapped it as
 * "[unknown <ADDRESS>]", widen @frame to include the wrapper.
 */
bool is_folded_frame(const struct text_line *line, struct span *frame)
{
	struct span before = span_of(line->text.start, frame->start);
	struct span after = span_of(frame->end, line->text.end);
	struct span wide;

	if (line->shape != LINE_FOLDED || (take_last(&before, "[unknown <") && !take(&after, ">]")))
		return false;
	wide = span_of(before.end, after.start);
	if (!is_empty(before) && !ends_with(before, ";") && !is_blank(before.end[-1]))
		return false;
	if (!is_empty(after) && !starts_with(after, ";") && !starts_with(after, " ") &&
	    !starts_with(after, "_["))
		return false;
	*frame = wide;
	return true;
}

static bool is_numbered(struct span text)
{
	return take(&text, "#") && !is_empty(take_all(&text, is_digit)) && starts_with(text, " ");
}

/*
 * @body starts with an address, which @rest follows.  Is the address a frame, and not part of a
 * disassembly or a register dump?  In "R10: ADDRESS R11: ...", "R10:" looks like a shared prefix.
 */
static bool is_address_of_frame(const struct body *body, struct span rest)
{
	if (starts_with(rest, ":") || starts_with(rest, " <"))
		return false;
	return body->indent || body->source == KERNEL_LOG || !ends_with(body->prefix, ":") ||
	       find_byte(rest, '+') || find_byte(rest, '[');
}

/*
 * If @body starts with a frame, after any "?" of an oops or "=>" of ftrace, return where the frame
 * starts.  Otherwise return NULL.
 *
 * A name without an offset could be any word.  It counts only after those marks, before the
 * "(file:line)" of decode_stacktrace.sh, or if it is indented as by perf, bpftrace or bcc.  Only
 * such indentation makes a frame of an address in user space.
 */
static const char *find_listed_frame(const struct body *body)
{
	struct span text = body->text, rest, word;
	const bool is_marked = take(&text, "?") || take(&text, "=>");
	uint64_t address;

	text = trim_start(text);
	rest = text;
	take(&rest, "[<");
	word = take_all(&rest, is_word_byte);
	if (is_address(word))
		return is_address_of_frame(body, rest) ? text.start : NULL;
	if (!is_empty(word) && !is_digit(*word.start) &&
	    (is_marked || starts_with(rest, "+") ||
	     (starts_with(rest, " (") && (find_text(rest, ".c:") || find_text(rest, ".h:") ||
					  find_text(rest, ".S:")))))
		return text.start;
	if (body->indent != DEEP_INDENT || ends_with(text, ":"))
		return NULL;
	if (is_empty(word))
		return starts_with(rest, "[unknown]") ? text.start : NULL;
	if (is_empty(rest))
		return !is_digit(*word.start) || starts_with(word, "0x") ? text.start : NULL;
	return (parse_hex(word, &address) && is_blank(*rest.start)) || *rest.start == '\'' ||
	       starts_with(rest, " [") || starts_with(trim_start(rest), "(") ? text.start : NULL;
}

static void find_shape(struct text_line *line)
{
	line->frame = line->when.source == SAMPLE_TIME ? NULL : find_listed_frame(&line->body);
	if (line->when.source == SAMPLE_TIME)
		line->shape = LINE_HEADER;
	else if (is_folded(line->body.text))
		line->shape = LINE_FOLDED;
	else if (is_numbered(line->body.text))
		line->shape = LINE_NUMBERED;
	else if (line->frame)
		line->shape = LINE_LISTED;
}

/*
 * May @line be the rest of the previous line, which a mail client or a terminal has wrapped?  Such
 * a rest lacks the indentation and the log's prefix that the previous line had.  Among lines that
 * have neither, the rest of a wrapped sentence can't be told from a frame.
 */
static bool may_continue(const struct past *past, const struct text_line *line)
{
	struct span tail = saved_text(&past->tail);
	struct span rest = line->body.text;

	/* @line has its own timestamp, or the previous line is empty or has a clear end. */
	if (line->body.source == KERNEL_LOG || !past->had_body || ends_like_title(tail) ||
	    past->shape == LINE_FOLDED || (past->shape == LINE_HEADER && ends_with(tail, ":")))
		return false;
	/* A perf sample's header lacks its final colon, so @line may have the event's name. */
	if (past->shape == LINE_HEADER && !ends_with(tail, ">"))
		return !is_address(take_all(&rest, is_word_byte)) || !line->body.indent;
	/* The previous line has a timestamp and @line has none, as after "[ 9.000000] RIP:". */
	if (past->was_logged)
		return !line->body.indent || past->shape != LINE_LISTED;
	/* Some mail clients leave the space at which they wrapped a long line. */
	if (line->body.indent)
		return line->body.indent == ONE_SPACE && past->shape == LINE_OTHER &&
		       past->head.size >= MIN_WRAPPED && !past->stack_goes_on;
	if (past->shape != LINE_LISTED || past->was_indented)
		return line->shape != LINE_NUMBERED;
	/* If the previous frame has no offset, this line may have the rest of its name. */
	return !is_empty(take_all_last(&tail, is_word_byte)) && !ends_with(tail, "+") &&
	       !ends_with(tail, "/") &&
	       !is_address(take_all(&rest, is_word_byte));
}

/* Return the role of a name that may have been broken between the previous line and @line. */
static enum role role_of_broken_name(const struct past *past, const struct text_line *line)
{
	struct span tail = saved_text(&past->tail), rest = line->body.text;
	const struct span first = take_all_last(&tail, is_word_byte);
	const struct span second = take_all(&rest, is_word_byte);
	char name[2 * TAIL_SIZE];
	size_t size = size_of(second) < TAIL_SIZE ? size_of(second) : TAIL_SIZE;

	if (is_empty(first) || role_of(first))
		return ROLE_NONE;
	memcpy(mempcpy(name, first.start, size_of(first)), second.start, size);
	return role_of(span_of(name, name + size_of(first) + size));
}

/*
 * Give @line a time, if it has none of its own.  The frames of a sample are indented below its
 * time, and so are the later lines of a message in the kernel's log.
 */
static void inherit_time(struct past *past, struct text_line *line)
{
	if (line->when.source) {
		past->when = line->when;
		past->wraps = 0;
		return;
	}
	past->wraps = line->body.indent || line->shape == LINE_LISTED ? 0 : past->wraps + 1;
	if (past->wraps > MAX_WRAPS ||
	    (is_empty(line->body.text) && line->body.source != KERNEL_LOG))
		past->when = (struct moment){};
	line->when = past->when;
}

/*
 * Fill in @line for @text, before its frames are parsed.  @ahead is the input that follows @text,
 * and @past is what the previous lines have left.  A UTF-8 byte order mark is skipped.
 */
void begin_line(struct past *past, struct text_line *line, struct span text, struct span ahead)
{
	const struct span neighbours[] = {
		saved_text(&past->head), saved_text(&past->prefix), ahead,
	};
	const bool is_perfs_frame = starts_with(text, "\t");
	struct moment journal;

	take(&text, "\xef\xbb\xbf");
	text = trim_end(text);
	*line = (struct text_line){ .text = text, .ahead = ahead, .past = past };
	line->body = body_of(text, neighbours, ARRAY_SIZE(neighbours));
	if (!is_perfs_frame)
		line->when = time_in(text);
	find_shape(line);
	line->may_continue = may_continue(past, line);
	line->is_displaced = past->was_logged && !past->had_body && line->body.source != KERNEL_LOG;
	if (!line->body.indent)
		line->roles = role_of_broken_name(past, line);
	inherit_time(past, line);
	if (!is_perfs_frame || find_byte(text, '"')) {
		journal = time_of_journal_entry(&past->journal, text, ahead);
		line->when = journal.source ? journal : line->when;
	}
}

/* Update @past after the frames of @line have been parsed. */
void end_line(struct past *past, const struct text_line *line)
{
	static const char blank = ' ';
	struct span text = line->body.text;

	past->had_body = !is_empty(text);
	past->was_indented = line->body.indent;
	past->was_logged = line->body.source == KERNEL_LOG;
	past->shape = line->shape;
	if (line->shape == LINE_LISTED)
		past->stack_goes_on = REGISTER_LINES;
	else if (past->stack_goes_on)
		past->stack_goes_on--;
	past->breaks_word = size_of(text) > 1 && ends_with(text, "=") && is_word_byte(text.end[-2]);
	if (!is_empty(line->body.prefix))
		save(&past->prefix, line->body.prefix);
	if (is_empty(text))
		return;
	save(&past->head, line->text);
	/* Quoted-printable ends a line with "=" where it has broken it, and "=20" for a blank. */
	if (!take_last(&text, "=20"))
		take_last(&text, "=");
	extend_tail(&past->tail, span_of(&blank, &blank + 1));
	extend_tail(&past->tail, text);
}

/* Consume and return the first line of @ahead, which may end with a carriage return alone. */
static struct span take_any_line(struct span *ahead)
{
	struct span text = trim_end(take_line(ahead));
	const char *end = find_byte(text, '\r');

	if (end)
		ahead->start = end + 1;
	return trim_end(span_of(text.start, end ?: text.end));
}

/* Consume and return the first line of @ahead.  Skip one empty line, as double spacing leaves. */
struct span next_text(struct span *ahead)
{
	const struct span text = take_any_line(ahead);

	return is_empty(text) ? take_any_line(ahead) : text;
}

/* Describe the next_text() after @line, in only the fields text, ahead, body, shape and frame. */
struct text_line line_after(const struct text_line *line)
{
	struct text_line next = { .ahead = line->ahead };

	next.text = next_text(&next.ahead);
	next.body = body_of(next.text, &line->body.prefix, 1);
	find_shape(&next);
	return next;
}
