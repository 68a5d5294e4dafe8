// SPDX-License-Identifier: GPL-2.0
/*
 * Find where a line's prefix ends.  A stack trace that has passed through a journal, a container's
 * log or a mail has the same words at the start of every line, apart from their digits.  So a
 * prefix is whatever a line shares with its neighbours, and its format doesn't matter.  Only the
 * prefixes of the kernel's log and of a mail's quoting are also recognized on a line by itself.
 */
#include <zlib.h>

#include "tool/text/prefixes.h"
#include "tool/text/tokens.h"

/* Skip blanks, and then consume and return a word, or else one byte. */
static inline struct span take_token(struct span *text)
{
	struct span token;

	*text = trim_start(*text);
	token = take_all(text, is_word_byte);
	if (is_empty(token) && !is_empty(*text))
		token.end = ++text->start;
	return token;
}

/* Are the tokens @a and @b equal, except for the values of their numbers? */
static bool are_alike(struct span a, struct span b)
{
	while (!is_empty(a) && !is_empty(b)) {
		if (is_digit(*a.start) && is_digit(*b.start)) {
			take_all(&a, is_digit);
			take_all(&b, is_digit);
		} else if (*a.start++ != *b.start++) {
			return false;
		}
	}
	return is_empty(a) && is_empty(b);
}

/* Is @token, which @rest follows, part of a stack trace even if the neighbouring lines have it? */
static bool is_of_the_stack(struct span token, struct span rest)
{
	switch (*token.start) {
	case '#':
		return !is_empty(rest) && is_digit(*rest.start);
	case '=':
		return starts_with(rest, ">");
	case '?':
	case ';':
		return true;
	}
	return is_address(token) ||
	       (starts_with(rest, "+") && !is_digit(*token.start));
}

/*
 * May a prefix end with @token, which @rest follows?  @is_apart says that a blank or the start of
 * the line comes before @token.  A number that stands apart may be the count of a folded stack.
 */
static bool may_end_prefix(struct span token, struct span rest, bool is_apart)
{
	if (is_apart && is_digit(*token.start) && !find_byte(token, '.'))
		return false;
	return is_empty(rest) || is_blank(*rest.start) || memchr(":>|+-", *token.start, 5);
}

/* Return the end of the prefix that @line shares with @other. */
static const char *end_of_shared(struct span line, struct span other)
{
	const char *const start = line.start;
	const char *end = start;
	bool in_brackets = false;

	for (;;) {
		const struct span token = take_token(&line);

		if (is_empty(token) || is_of_the_stack(token, line) ||
		    !are_alike(token, take_token(&other)))
			return end;
		if (*token.start == '[' || *token.start == ']')
			in_brackets = *token.start == '[';
		if (!in_brackets &&
		    may_end_prefix(token, line, token.start == start || is_blank(token.start[-1])))
			end = token.end;
	}
}

/*
 * If @line has the header of /dev/kmsg or netconsole, such as "4,1,9000000,-;", return the end of
 * that header, and set *@microseconds to its third number.  Otherwise return NULL.
 */
const char *find_kmsg_header(struct span line, struct span *microseconds)
{
	struct span rest = head_of(line);
	unsigned int numbers = 0;

	rest.end = find_byte(rest, ';');
	while (rest.end && !is_empty(rest)) {
		*microseconds = take_all(&rest, is_digit);
		if (is_empty(rest))
			break;
		numbers = !is_empty(*microseconds) && *rest.start == ',' ? numbers + 1 : 0;
		rest.start++;
		if (numbers >= 3 && !is_empty(rest) && memchr("-c+", *rest.start, 3))
			return rest.end + 1;
	}
	return NULL;
}

/*
 * Consume one of the fields with which the kernel's log starts a line: a level such as "<4>", or a
 * time or a caller's id in brackets.  /proc/PID/stack has "[<0>]" there, and kmemleak a hashed
 * pointer.  Brackets that hold an address or no number are a frame, such as "[unknown]".
 */
static bool take_log_field(struct span *text)
{
	struct span rest = trim_start(head_of(*text)), token;
	bool has_digit = false;

	if (size_of(rest) > 2 && *rest.start == '<' && is_digit(rest.start[1]) &&
	    rest.start[2] == '>') {
		text->start = rest.start + 3;
		return true;
	}
	if (!take(&rest, "["))
		return false;
	while (!is_empty(token = take_token(&rest)) && !is_address(token)) {
		has_digit |= is_digit(token.end[-1]) || parse_hex(token, &(uint64_t){ 0 });
		if (*token.start == ']') {
			text->start = has_digit ? rest.start : text->start;
			return has_digit;
		}
	}
	return false;
}

static enum prefix_source source_of(struct span prefix)
{
	if (ends_with(prefix, "]") || ends_with(prefix, ";") || ends_with(prefix, " kernel:"))
		return KERNEL_LOG;
	if (!take_last(&prefix, ":"))
		take_last(&prefix, "=");
	return is_empty(take_all_last(&prefix, is_word_byte)) ? NO_LOG : MAY_BE_LABEL;
}

/* Return the end of @line's prefix, given the @count lines in @neighbours that are near it. */
static const char *end_of_prefix(struct span line, const struct span *neighbours, size_t count)
{
	const char *tag = find_text(head_of(line), " kernel:");
	struct span text = line, rest;

	text.start = find_kmsg_header(line, &rest) ?: tag ? tag + strlen(" kernel:") : line.start;
	while (count--) {
		const char *end = end_of_shared(head_of(line), head_of(neighbours[count]));

		text.start = end > text.start ? end : text.start;
	}
	for (rest = trim_start(text); take(&rest, ">"); rest = trim_start(rest))
		text = rest;
	while (take_log_field(&text))
		continue;
	return text.start;
}

/* Does a space separate @prefix from its line?  /dev/kmsg and "grep -n" add none. */
static bool has_separator(struct span prefix)
{
	if (is_empty(prefix) || ends_with(prefix, ";"))
		return false;
	return !take_last(&prefix, ":") || is_empty(take_all_last(&prefix, is_digit)) ||
	       !ends_with(prefix, ":");
}

static bool is_host_byte(char c)
{
	return is_word_byte(c) || c == '-';
}

/*
 * Return the host's name, which a syslog has before " kernel:".  "journalctl --no-hostname" has the
 * end of a time there, such as "10:00:01" or "1700000000.123456", and then the result is empty.
 */
static struct span host_in(struct span prefix)
{
	struct span before = span_of(prefix.start, find_text(prefix, " kernel:") ?: prefix.start);
	const struct span host = take_all_last(&before, is_host_byte);
	struct span rest = host;

	take_all(&rest, is_digit);
	take(&rest, ".");
	take_all(&rest, is_digit);
	return is_empty(rest) || ends_with(before, ":") ? span_of(host.end, host.end) : host;
}

/*
 * Return a number that tells apart the writers of one log, or 0 if @prefix names no writer.  A
 * writer is a host, and with CONFIG_PRINTK_CALLER also a task or a CPU, as in "[  T412]" or "[
 * C1]".
 */
uint32_t writer_of(struct span prefix)
{
	const struct span host = host_in(prefix);
	struct span caller = span_of(prefix.end, prefix.end);

	if (take_last(&prefix, "]"))
		caller = take_all_last(&prefix, is_word_byte);
	if (!starts_with(caller, "T") && !starts_with(caller, "C"))
		caller.start = caller.end;
	return crc32(crc32(0, (const Bytef *)host.start, size_of(host)),
		     (const Bytef *)caller.start, size_of(caller));
}

/* Split @line into its prefix and its body.  @neighbours holds @count lines that are near it. */
struct body body_of(struct span line, const struct span *neighbours, size_t count)
{
	struct body body = { span_of(line.start, line.start), trim_start(line), DEEP_INDENT };
	struct span rest = line;

	/* perf's frames are most of a large input, and have no prefix. */
	if (starts_with(line, "\t"))
		return body;
	/* A prefix inside a JSON string belongs to that string, which is scanned by itself. */
	line.end = find_byte(head_of(line), '"') ?: line.end;
	body.prefix.end = end_of_prefix(line, neighbours, count);
	body.source = source_of(body.prefix);
	rest.start = body.prefix.end;
	if (has_separator(body.prefix))
		take(&rest, " ");
	body.text = trim_start(rest);
	if (body.text.start == rest.start)
		body.indent = NO_INDENT;
	else if (body.text.start == rest.start + 1 && *rest.start == ' ')
		body.indent = ONE_SPACE;
	return body;
}
