// SPDX-License-Identifier: GPL-2.0
/*
 * Parse one frame in the format of the kernel's log, ftrace, perf, bpftrace, bcc, gdb, crash, drgn,
 * folded stacks or JSON.  Frames that already have an answer are recognized and skipped, so running
 * "jitframe resolve" twice changes nothing more.
 *
 * A take_*() function consumes what it parses, by advancing the start of its span @text.
 */
#include "tool/text/frames.h"
#include "tool/text/tokens.h"

#define MAX_NOTE	4096

static bool is_not_blank(char c)
{
	return !is_blank(c);
}

/* Does @text contain something like "file:line", that is, a colon followed by a digit? */
static bool has_place(struct span text)
{
	for (; (text.start = find_byte(text, ':')); text.start++)
		if (size_of(text) > 1 && is_digit(text.start[1]))
			return true;
	return false;
}

/* If @text starts with "(...)", consume that, set @inside to the contents and return true. */
static bool take_parentheses(struct span *text, struct span *inside)
{
	struct span rest = *text;

	if (!take(&rest, "("))
		return false;
	*inside = rest;
	if (size_of(rest) > MAX_NOTE)
		inside->end = rest.start + MAX_NOTE;
	inside->end = find_byte(*inside, ')');
	if (inside->end)
		text->start = inside->end + 1;
	return inside->end;
}

/* Does @text start like an answer: with one of our notes, a "file:line" or a "name+0x"? */
static bool is_note(struct span text)
{
	static const char *const beginnings[] = {
		NOTE_FREED, NOTE_TARGET, NOTE_NO_LINE, NOTE_OUTSIDE, NOTE_FILTER, NOTE_UNSURE,
		NOTE_CLOCK, "seccomp " NOTE_FILTER, "socket " NOTE_FILTER,
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(beginnings); i++)
		if (!is_empty(text) && *text.start == *beginnings[i] &&
		    starts_with(text, beginnings[i]))
			return true;
	/* Save time on perf's objects, such as "[kernel.kallsyms]". */
	if (!find_byte(text, ':') && !find_byte(text, '+'))
		return false;
	text = take_all(&text, is_not_blank);
	return has_place(text) || find_text(text, "+0x");
}

/*
 * @text is what follows a frame.  If it starts with an answer, consume the answer and return true.
 * The answer may be from an earlier run of jitframe, from decode_stacktrace.sh or from gdb.
 */
static bool take_answer(struct span *text)
{
	struct span rest = *text, inside;
	bool spaced = take(&rest, " ");

	if (take_parentheses(&rest, &inside)) {
		if (spaced && is_empty(inside))
			rest = span_of(rest.end, rest.end);
		else if (spaced && !is_note(inside))
			return false;
		*text = rest;
		return true;
	}
	/* "jitframe resolve ARGUMENT" prints " file:line" or "; note" with no parentheses. */
	if (spaced ? !has_place(take_all(&rest, is_not_blank)) :
		     !take(&rest, "; ") || !is_note(rest))
		return false;
	text->start = text->end;
	return true;
}

/* Parse "name+offset" or "name+offset/size" into @frame.  The name is consumed even on failure. */
static bool take_symbol(struct span *text, struct frame *frame)
{
	frame->name = take_all(text, is_word_byte);
	return !is_empty(frame->name) && take_offset(text, frame);
}

/* perf script ends a frame with its DSO, as in " ([kernel.kallsyms])".  Parse that into @frame. */
static bool take_object(struct span *text, struct frame *frame)
{
	struct span rest = *text, inside;

	if (!take(&rest, " ") || !take_parentheses(&rest, &inside) || is_empty(inside) ||
	    (!is_empty(rest) && !starts_with(rest, " (inlined)")))
		return false;
	frame->object = inside;
	*text = rest;
	return true;
}

/*
 * Parse what follows the address in a line of gdb's backtrace.  Returns true for " in ?? ()", which
 * needs an answer.  In any other frame gdb has printed what it knows, so that is left alone.
 */
static bool take_gdb_frame(struct span *text, struct frame *frame)
{
	struct span rest = *text;

	if (!take(&rest, " in "))
		return true;
	frame->label.start = rest.start;
	if (!take(&rest, "??"))
		take_symbol(&rest, frame);
	frame->label.end = rest.start;
	frame->syntax = IN_GDB;
	frame->whole.end = text->end;
	text->start = text->end;
	return take(&rest, " ()") && is_empty(rest) && !frame->has_offset;
}

/*
 * If a symbol or "[unknown]" follows the address, consume it and record it in @frame.  A name
 * without an offset could be any word of a sentence, so it counts only in an indented frame that
 * ends with the name, or before perf's DSO.
 */
static void take_label(const struct text_line *line, struct span *text, struct frame *frame)
{
	struct span rest = trim_start(*text), inside;
	bool leads = line->body.indent == DEEP_INDENT && frame->whole.start == line->frame;
	struct frame named = *frame;

	if (rest.start == text->start)
		return;
	named.label.start = rest.start;
	if (take_parentheses(&rest, &inside)) {
		/* drgn prints "ADDRESS (name+offset/size)". */
		if (!take_symbol(&inside, &named) || !named.size || !is_empty(inside))
			return;
		named.label.start = rest.start;
	} else if (!take(&rest, "[unknown]") && !take_symbol(&rest, &named)) {
		inside = rest;
		if (is_empty(named.name) || is_digit(*named.name.start) ||
		    is_address(named.name) ||
		    !((leads && is_empty(rest)) || take_object(&inside, &(struct frame){})))
			return;
	}
	named.label.end = rest.start;
	named.whole.end = rest.start;
	*frame = named;
	*text = rest;
}

/* crash prints "NAME at ADDRESS".  Use NAME as the frame's name if it starts with "bpf_". */
static void find_name_before(const struct text_line *line, struct frame *frame)
{
	struct span before = span_of(line->text.start, frame->whole.start);

	if (take_last(&before, " at "))
		frame->name = take_all_last(&before, is_word_byte);
	if (!starts_with(frame->name, "bpf_"))
		frame->name.end = frame->name.start;
}

/*
 * Parse what surrounds a hexadecimal address, and set the frame's syntax.  Returns false if the
 * frame already has an answer.  In perf's format, an answer is a comma and more after the DSO.
 */
static bool take_rest_of_address(const struct text_line *line, struct span *text,
				 struct frame *frame)
{
	struct span before = span_of(line->text.start, frame->whole.start);

	if (is_folded_frame(line, &frame->whole)) {
		frame->syntax = IN_FOLDED;
		frame->label = frame->whole;
		text->start = frame->whole.end;
		return true;
	}
	if (take_last(&before, "[<"))
		frame->whole.start = before.end;
	while (take(text, ">") || take(text, "]"))
		frame->whole.end = text->start;

	if (line->shape == LINE_NUMBERED) {
		find_name_before(line, frame);
		if (starts_with(*text, " in "))
			return take_gdb_frame(text, frame);
	}
	take_label(line, text, frame);
	if (take_answer(text))
		return false;
	if (is_empty(frame->label) || frame->size || !take_object(text, frame))
		return true;
	frame->syntax = IN_PERF;
	return !find_byte(frame->object, ',');
}

/*
 * Set the syntax of a frame that is a decimal number.  Such a line is often JSON, where text after
 * a number would be a syntax error, so check whether the number is placed like a member's value or
 * an array's element.  Returns false if the number has a sign, or already has an answer.
 */
static bool take_rest_of_number(const struct text_line *line, struct span *text,
				struct frame *frame)
{
	struct span before = span_of(line->text.start, frame->whole.start);
	struct span after = span_of(frame->whole.end, line->text.end);

	if (ends_with(before, "-") || ends_with(before, "+"))
		return false;
	before = trim_end(before);
	if (take_last(&before, ":")) {
		before = trim_end(before);
		if (take_last(&before, "\"")) {
			frame->object = take_all_last(&before, is_word_byte);
			frame->syntax = IN_JSON_MEMBER;
			take(&after, ",\"");
			return !ends_with(take_all(&after, is_word_byte), RESOLVED_MEMBER);
		}
		if (!is_empty(trim_start(before)))
			return !take_answer(text);
	} else if (!is_empty(before) && !ends_with(before, ",") && !ends_with(before, "[")) {
		return !take_answer(text);
	}
	frame->syntax = IN_JSON_VALUE;
	return !take_answer(text);
}

/* Parse an address at the start of @word into @frame, which is otherwise empty. */
static bool parse_address(const struct text_line *line, struct span word, struct span after,
			  struct frame *frame)
{
	/* Strip a sentence's full stop, or the "_" of FlameGraph's "_[k]". */
	while (take_last(&frame->whole, ".") ||
	       (starts_with(after, "[") && take_last(&frame->whole, "_")))
		continue;
	return is_hex_address(frame->whole, &frame->address) ||
	       is_decimal_address(word, &frame->address) ||
	       is_address_without_top(span_of(line->text.start, word.start), frame->whole,
				      &frame->address);
}

/* Parse what follows the name in a frame such as "name+0x1f".  Returns false if there is none. */
static bool take_rest_of_symbol(const struct text_line *line, struct span name, struct span *text,
				struct frame *frame)
{
	if (!take_offset(text, frame))
		return false;
	frame->address = 0;
	frame->name = name;
	frame->whole = span_of(name.start, text->start);
	frame->has_answer = take_answer(text);
	if (!frame->has_answer && is_folded_frame(line, &frame->whole)) {
		frame->syntax = IN_FOLDED;
		frame->label = frame->whole;
		text->start = frame->whole.end;
	}
	return true;
}

/*
 * @text is the unread part of @line, and starts with a word.  Consume the word and, if a frame
 * starts with it, the rest of the frame.  Returns true, with @frame filled in, if there is a frame.
 * The first half of a name or an address that quoted-printable has broken also counts as a frame.
 */
bool take_frame(struct text_line *line, struct span *text, struct frame *frame)
{
	const struct span word = take_all(text, is_word_byte);
	const struct span nothing = span_of(word.start, word.start);
	const bool is_broken = size_of(*text) == 1 && *text->start == '=' &&
			       (starts_with(word, "bpf_") || starts_with(word, "ffff") ||
				starts_with(word, "0xffff"));

	line->roles |= role_of(word);
	if (size_of(word) < ADDRESS_DIGITS && !starts_with(*text, "+") && !is_broken)
		return false;
	*frame = (struct frame){
		.name = nothing, .when = line->when, .whole = word, .label = nothing,
		.object = nothing,
	};
	if (parse_address(line, word, *text, frame)) {
		text->start = frame->whole.end;
		frame->has_answer = size_of(frame->whole) == 20 ?
				    !take_rest_of_number(line, text, frame) :
				    !take_rest_of_address(line, text, frame);
		line->roles |= role_of(frame->name);
	} else if (!take_rest_of_symbol(line, word, text, frame)) {
		return is_broken;
	}
	/* The "11+0100" in a time of day parses as a symbol, but no function has such a name. */
	line->nr_symbols += frame->has_offset && !is_digit(*frame->name.start);
	return true;
}
