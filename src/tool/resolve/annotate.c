// SPDX-License-Identifier: GPL-2.0
/*
 * Write the answer for a frame into the line that the frame came from.  The answer follows the
 * syntax of that line, so that FlameGraph, jq or whatever reads the output can still parse it.
 */
#include "tool/resolve/annotate.h"
#include "tool/resolve/notes.h"
#include "tool/text/frames.h"

#define EVERYTHING	(WITH_NAME | WITH_LINE | WITH_NOTES)

/* The text of the current answer.  The buffer is reused for each frame. */
static struct buffer words;

/* Insert the contents of words at @place, between @before and @after, unless words is empty. */
static void insert_words(struct edits *edits, const char *place, const char *before,
			 const char *after)
{
	struct buffer *text;

	if (!words.size)
		return;
	text = insert(edits, place);
	add_text(text, before);
	add_bytes(text, words.data, words.size);
	add_text(text, after);
}

/*
 * Replace the frame's label, such as perf's "[unknown]", with the region's name and offset.
 * Returns true if the label was replaced.
 *
 * A program that reads our output may drop the notes, and a doubtful name would then look certain.
 * So if the answer has a doubt and is_likely is false, the label stays and the name goes into the
 * notes.
 */
static bool relabel(const struct frame *frame, const struct answer *answer, struct edits *edits)
{
	if (is_empty(frame->label) || !answer->match.region || answer->is_named ||
	    (answer->doubt && !answer->is_likely))
		return false;
	add_answer(replace(edits, frame->label), answer, WITH_NAME, STYLE_INLINE);
	return true;
}

/*
 * Annotate an address that is a JSON number.  If the number is the value of a member "ip", add a
 * member "ip_resolved" after it.  Otherwise turn the number into the string "NUMBER (ANSWER)".
 */
static void annotate_json(const struct frame *frame, const struct answer *answer,
			  struct edits *edits)
{
	struct buffer *text;

	add_answer(&words, answer, EVERYTHING, STYLE_INLINE);
	if (frame->syntax == IN_JSON_MEMBER) {
		text = insert(edits, frame->whole.end);
		add_text(text, ",\"");
		add_bytes(text, frame->object.start, size_of(frame->object));
		add_text(text, RESOLVED_MEMBER "\":\"");
	} else {
		add_text(insert(edits, frame->whole.start), "\"");
		text = insert(edits, frame->whole.end);
		add_text(text, " (");
		add_text(&words, ")");
	}
	add_json_escaped(text, words.data, words.size);
	add_text(text, "\"");
}

/* Add to @edits the changes that put @answer beside @frame. */
void annotate(const struct frame *frame, const struct answer *answer, struct edits *edits)
{
	enum parts parts = EVERYTHING;
	bool relabelled;

	words.size = 0;
	if (frame->syntax == IN_JSON_MEMBER || frame->syntax == IN_JSON_VALUE) {
		annotate_json(frame, answer, edits);
		return;
	}
	relabelled = relabel(frame, answer, edits);
	if (relabelled || answer->is_named)
		parts &= ~WITH_NAME;

	switch (frame->syntax) {
	case IN_PERF:
		/*
		 * FlameGraph treats a frame as the kernel's if its object is in brackets, except
		 * for "[unknown]".  So replace "[unknown]" with the region's kind.
		 */
		if (relabelled && starts_with(frame->object, "[unknown]"))
			add_text(replace(edits, span_of(frame->object.start + 1,
							frame->object.start + strlen("[unknown"))),
				 answer->match.region->kind);
		add_answer(&words, answer, parts, STYLE_COMPACT);
		insert_words(edits, frame->object.end, ",", "");
		break;
	case IN_FOLDED:
		add_answer(&words, answer, parts, STYLE_COMPACT);
		if (relabelled && !words.size)
			add_text(&words, answer->match.region->kind);
		insert_words(edits, frame->whole.end, "(", ")");
		break;
	case IN_GDB:
		if (!(parts & WITH_NAME)) {
			add_answer(&words, answer, WITH_LINE, STYLE_INLINE);
			insert_words(edits, frame->whole.end, " at ", "");
			words.size = 0;
			parts = WITH_NOTES;
		}
		__attribute((fallthrough));
	default:
		add_answer(&words, answer, parts, STYLE_INLINE);
		insert_words(edits, frame->whole.end, " (", ")");
	}
}
