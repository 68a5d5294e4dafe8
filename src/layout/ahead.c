// SPDX-License-Identifier: GPL-2.0
/*
 * Does the chain of frame records lack the caller of some compiled code that was interrupted?
 * Read on from there, until the code shows it.
 *
 * A return shows that it does, and where the address is.  So does the making of a record.  A call,
 * or a use of the record, shows that it doesn't.  A wrong answer of that sort adds no frame.
 *
 * A compiler gives each instruction one frame, by whatever path it is reached or left.  So in a
 * function with a tracing site, one path is proof.  Any other may be hand-written.  There, all
 * paths must agree, and a record counts only if it has the address that the function came with.
 *
 * Plain C, which also builds in user space.  Nothing is remembered from one call to the next.
 */
#include <arch/layout.h>

#include "layout/ahead.h"

struct reading {
	struct jf_cursor cursor;
	struct jf_function function;	/* that the cursor is in */
	long budget;
	bool incomplete;		/* there was no room for some path */
	unsigned int nr_paths;
	struct path {
		const u8 *at;
		union jf_trail trail;
	} paths[JF_AHEAD_PATHS];
};

static struct jf_answer answer_of(enum jf_finding finding)
{
	return (struct jf_answer){ .finding = finding };
}

static void add_path(struct reading *r, const u8 *at)
{
	const struct path *path = r->paths + r->nr_paths;

	while (path-- > r->paths)
		if (path->at == at && path->trail.all == r->cursor.trail.all)
			return;
	if (r->nr_paths < JF_AHEAD_PATHS)
		r->paths[r->nr_paths++] = (struct path){ at, r->cursor.trail };
	else
		r->incomplete = true;
}

/* Only a jump leads from one function into another. */
static enum jf_turn follow_path(struct reading *r, const struct path *path)
{
	struct jf_function *function = &r->function;
	struct jf_cursor *cursor = &r->cursor;
	enum jf_turn turn;

	if ((path->at < function->start || path->at >= function->end) &&
	    !jf_find_function(path->at, function)) {
		*function = (struct jf_function){};
		return JF_STUCK;
	}
	cursor->at = path->at;
	cursor->trail = path->trail;
	if (function->is_gap ? jf_is_in_veneer(cursor->at, function->start, function->end) :
			       function->site && cursor->at <= function->site)
		return jf_trail_returns(cursor);
	if (function->is_gap)
		return JF_STUCK;

	cursor->end = function->end;
	cursor->limit = cursor->end - cursor->at > r->budget ? cursor->at + r->budget : cursor->end;
	while ((turn = jf_follow(cursor)) == JF_FORKS)
		add_path(r, cursor->target);
	if (turn == JF_JUMPS)
		add_path(r, cursor->target);
	r->budget -= cursor->at - path->at;
	return turn;
}

static struct jf_answer read_from(struct reading *r, const u8 *start, bool all_must_agree)
{
	struct jf_answer found = answer_of(JF_UNSETTLED);
	const struct jf_answer *shown = &r->cursor.answer;
	const struct path *path;

	r->paths[0] = (struct path){ start };
	r->nr_paths = 1;
	for (path = r->paths; path < r->paths + r->nr_paths; path++) {
		switch (follow_path(r, path)) {
		case JF_SHOWS:
			if (!all_must_agree || (shown->finding == JF_WHOLE &&
						found.finding == JF_UNSETTLED))
				return *shown;
			if (found.finding == JF_UNSETTLED)
				found = *shown;
			if (found.finding != shown->finding || found.offset != shown->offset)
				return answer_of(JF_UNSETTLED);
			found.by_record |= shown->by_record;
			break;
		case JF_RUNS_OUT:
		case JF_STUCK:
			if (r->budget <= 0)
				return answer_of(JF_TOO_LONG);
			if (all_must_agree)
				return answer_of(JF_UNSETTLED);
			break;
		default:
			break;
		}
	}
	return r->incomplete ? answer_of(JF_TOO_LONG) : found;
}

/*
 * @pc is the first byte of an instruction.  Unless the answer is JF_OUTSIDE, @function is set to
 * the one that holds it.  Any context, with interrupts off.
 */
struct jf_answer jf_read_ahead(const u8 *pc, struct jf_function *function)
{
	struct jf_answer found, at_start;
	struct reading r;

	if (!jf_find_function(pc, function))
		return answer_of(JF_OUTSIDE);
	r.function = *function;
	r.budget = JF_AHEAD_BYTES;
	r.incomplete = false;
	r.cursor.probed = NULL;
	found = read_from(&r, pc, !function->site);
	if (function->is_gap && found.finding == JF_UNSETTLED)
		return answer_of(JF_OUTSIDE);
	if (!found.by_record || function->site)
		return found;

	at_start = read_from(&r, function->start, true);
	if (at_start.finding == JF_ENTRY_FINDING && !at_start.offset)
		return found;
	return answer_of(at_start.finding == JF_TOO_LONG ? JF_TOO_LONG : JF_UNSETTLED);
}
