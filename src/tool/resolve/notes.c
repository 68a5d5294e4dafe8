// SPDX-License-Identifier: GPL-2.0
/*
 * Format an answer as text or as JSON.  In text, an answer is the region's name and offset, the
 * source line, and then notes such as "freed at 5.2".  Programs read the notes, and docs/tool.md
 * documents them.
 */
#include "abi/names.h"
#include "tool/base/print.h"
#include "tool/resolve/notes.h"
#include "tool/text/frames.h"

struct writer {
	struct buffer *to;
	size_t start;		/* where in the buffer this answer begins */
	enum style style;
};

/*
 * Add a string that somebody else chose, such as a file name or a task's comm.  Inside another
 * program's line, also escape the characters that could end a note, a frame or a quoted string.
 */
static void add_their_text(const struct writer *w, const char *name)
{
	add_name(w->to, name, w->style == STYLE_ALONE ? "" : "\"#();");
}

/* Start a note with @words, after a separator unless the answer is empty so far. */
static void begin_note(const struct writer *w, const char *words)
{
	static const char *const separators[] = {
		[STYLE_ALONE] = "; ", [STYLE_INLINE] = ", ", [STYLE_COMPACT] = ",",
	};

	if (w->to->size > w->start)
		add_text(w->to, separators[w->style]);
	add_text(w->to, words);
}

static void add_time(const struct writer *w, uint64_t time)
{
	add_format(w->to, TIME_FORMAT, time / NSEC_PER_SEC, time % NSEC_PER_SEC);
}

static void add_place(const struct writer *w, const struct line *line)
{
	add_their_text(w, line->file);
	add_text(w->to, ":");
	add_number(w->to, line->number, 10);
}

/*
 * Add a note such as "seccomp filter of 8 instructions installed by sshd[412]".  For a filter that
 * is older than the module, only a process that holds it is known, so the note says "held by".
 */
static void add_filter(const struct writer *w, const struct region *region)
{
	const struct filter *filter = &region->filter;

	begin_note(w, filter->use ?: "");
	add_text(w->to, filter->use ? " " NOTE_FILTER : NOTE_FILTER);
	if (filter->length) {
		add_text(w->to, " of ");
		add_number(w->to, filter->length, 10);
		add_text(w->to, filter->length == 1 ? " instruction" : " instructions");
	}
	add_text(w->to, region->born ? " installed by " : " held by ");
	add_their_text(w, filter->comm);
	add_text(w->to, "[");
	add_number(w->to, filter->pid, 10);
	add_text(w->to, "]");
}

/* Return what @region is attached to if it is a BPF trampoline, or else NULL. */
static const char *target_of(const struct region *region)
{
	return region->program.target && is_built_in(region, JF_KIND_BPF_TRAMPOLINE) ?
	       region->program.target : NULL;
}

/*
 * Add the notes about the region itself: its target or process, when it was freed, which regions
 * had its address before, and how it was chosen.
 */
static void add_life(const struct writer *w, const struct answer *answer)
{
	const struct match *match = &answer->match;

	if (target_of(match->region)) {
		begin_note(w, NOTE_TARGET);
		add_their_text(w, target_of(match->region));
	}
	if (match->region->filter.pid)
		add_filter(w, match->region);
	if (match->region->died) {
		begin_note(w, NOTE_FREED);
		add_time(w, match->region->died);
	}
	if (match->earlier) {
		begin_note(w, "");
		add_their_text(w, match->earlier->name);
		add_text(w->to, " was here until ");
		add_time(w, match->earlier->died);
	}
	if (match->nr_earlier > 1 && w->style != STYLE_COMPACT)
		add_format(w->to, ", and %zu more before it", match->nr_earlier - 1);
	if (answer->by_clock)
		begin_note(w, NOTE_CLOCK);
	if (answer->nr_copies && w->style == STYLE_ALONE) {
		begin_note(w, "");
		add_format(w->to, "one of %zu copies", answer->nr_copies);
	}
}

/* If the address may or may not be a return address, add the line that it would have as one. */
static void add_line_of_call(const struct writer *w, const struct answer *answer)
{
	if (!answer->line_of_call)
		return;
	begin_note(w, answer->line ? "or " : "");
	add_place(w, answer->line_of_call);
	add_text(w->to, " if it is a return address");
}

static void add_symbol(const struct writer *w, const struct region *region, uint64_t address)
{
	add_their_text(w, region->name);
	add_text(w->to, "+0x");
	add_number(w->to, address - region->start, 16);
}

/* If the clocks' difference leaves a second region possible, add that region's answer. */
static void add_rival(const struct writer *w, const struct answer *answer)
{
	if (!answer->rival)
		return;
	begin_note(w, "or ");
	add_symbol(w, answer->rival, answer->address);
	if (answer->rival_line) {
		add_text(w->to, " ");
		add_place(w, answer->rival_line);
	}
}

static void add_notes(const struct writer *w, const struct answer *answer)
{
	if (answer->line)
		add_line_of_call(w, answer);
	if (answer->match.region && !answer->only_line)
		add_life(w, answer);
	if (answer->doubt) {
		begin_note(w, w->style == STYLE_ALONE ? "" : NOTE_UNSURE);
		add_text(w->to, answer->doubt);
	}
	if (answer->no_line && w->style != STYLE_COMPACT) {
		begin_note(w, NOTE_NO_LINE);
		add_text(w->to, answer->no_line);
	}
	if (!answer->line)
		add_line_of_call(w, answer);
	add_rival(w, answer);
}

/*
 * Append the chosen @parts of @answer to @to, which may add nothing at all.  In another program's
 * line, semicolons would split a folded stack, so they become commas.  In STYLE_COMPACT, spaces
 * become underscores too.
 */
void add_answer(struct buffer *to, const struct answer *answer, enum parts parts, enum style style)
{
	const struct writer w = { to, to->size, style };
	const struct region *region = answer->match.region;
	bool named = (parts & WITH_NAME) && (region || style == STYLE_ALONE);
	size_t i;

	if (answer->is_outside && (parts & WITH_NOTES))
		add_text(to, named ? NOTE_OUTSIDE ": " : NOTE_OUTSIDE);
	if (named && region)
		add_symbol(&w, region, answer->address);
	else if (named)
		add_text(to, "unknown");
	if (answer->line && (parts & WITH_LINE)) {
		if (named)
			add_text(to, " ");
		else
			begin_note(&w, "");
		add_place(&w, answer->line);
	}
	if (parts & WITH_NOTES)
		add_notes(&w, answer);
	for (i = w.start; i < to->size && style != STYLE_ALONE && (parts & WITH_NOTES); i++) {
		if (to->data[i] == ';')
			to->data[i] = ',';
		else if (to->data[i] == ' ' && style == STYLE_COMPACT)
			to->data[i] = '_';
	}
}

/* Print the JSON members that identify @region and give its lifetime. */
void json_life(const struct region *region)
{
	json_string("name", region->name);
	json_string("kind", region->kind);
	json_id("id", region->id);
	json_time("born", region->born);
	json_time("died", region->died);
}

/* Print @answer as a JSON object.  @input_line is 0 if the frame came from an argument. */
void json_answer(const struct answer *answer, uint64_t input_line)
{
	static const char *const kinds[] = {
		[ADDRESS_EXACT] = "exact", [ADDRESS_RETURN] = "return",
	};
	const struct match *match = &answer->match;

	json_open(NULL, '{');
	if (input_line)
		json_number("input_line", input_line);
	json_address("address", answer->address);
	json_string("address_kind", kinds[answer->kind]);
	json_bool("found", match->region);
	json_bool("outside_symbol", answer->is_outside);
	if (match->region) {
		json_life(match->region);
		json_number("offset", answer->address - match->region->start);
		json_string("file", answer->line ? answer->line->file : NULL);
		json_id("line", answer->line ? answer->line->number : 0);
		json_string("no_line", answer->no_line);
		json_string("target", target_of(match->region));
		json_filter(&match->region->filter);
		json_id("copies", answer->nr_copies);
	}
	if (answer->line_of_call) {
		json_open("if_return_address", '{');
		json_string("file", answer->line_of_call->file);
		json_number("line", answer->line_of_call->number);
		json_close('}');
	}
	if (match->earlier) {
		json_open("earlier", '{');
		json_life(match->earlier);
		json_number("count", match->nr_earlier);
		json_close('}');
	}
	if (answer->rival) {
		json_open("alternative", '{');
		json_life(answer->rival);
		json_number("offset", answer->address - answer->rival->start);
		json_string("file", answer->rival_line ? answer->rival_line->file : NULL);
		json_id("line", answer->rival_line ? answer->rival_line->number : 0);
		json_close('}');
	}
	json_string("doubt", answer->doubt);
	json_close('}');
}

/* Print the JSON member "filter", which is null unless the filter's process is known. */
void json_filter(const struct filter *filter)
{
	if (!filter->pid) {
		json_string("filter", NULL);
		return;
	}
	json_open("filter", '{');
	json_string("use", filter->use);
	json_id("length", filter->length);
	json_number("pid", filter->pid);
	json_string("comm", filter->comm);
	json_close('}');
}
