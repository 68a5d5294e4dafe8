// SPDX-License-Identifier: GPL-2.0
/*
 * Does the chain of frame records lack the caller of some compiled code that was interrupted?
 * Read on from there, until the code shows it.
 *
 * A return shows that it does, and where the address is.  So does the making of a record.  A call,
 * or a use of the record, shows that it doesn't.  A wrong answer of that sort adds no frame.
 *
 * A compiler gives each instruction one frame, by whatever path it is reached or left, so one path
 * is proof.  For code that may be hand-written, the caller can ask that all paths agree.  A record
 * then counts only if it has the address that the function was entered with.
 *
 * Plain C, which also builds in user space.
 */
#include <arch/compiled.h>

#include "compiled/compiled.h"

struct reading {
	struct jf_cursor cursor;
	struct jf_function function;	/* that the cursor is in */
	const u8 *low, *high;		/* all that has been read lies between these */
	const u8 *trapped_at;		/* the last trap instruction that ended a path */
	long budget;
	bool incomplete;		/* there was no room for some path */
	unsigned int nr_paths;
	struct path {
		const u8 *at;
		union jf_path_state state;
	} paths[JF_AHEAD_PATHS];
};

static struct jf_answer answer_of(enum jf_finding finding)
{
	return (struct jf_answer){ .finding = finding };
}

static void add_path(struct reading *r, const u8 *at)
{
	const struct path *path = r->paths + r->nr_paths;

	if (r->nr_paths == JF_AHEAD_PATHS) {
		r->incomplete = true;
		return;
	}
	while (path-- > r->paths)
		if (path->at == at && path->state.all == r->cursor.state.all)
			return;
	r->paths[r->nr_paths++] = (struct path){ at, r->cursor.state };
}

/* Only a jump leads from one function into another. */
static enum jf_stop follow_path(struct reading *r, const struct path *path)
{
	struct jf_function *function = &r->function;
	struct jf_cursor *cursor = &r->cursor;
	enum jf_stop stop;

	if ((path->at < function->start || path->at >= function->end) &&
	    !jf_find_function(path->at, function)) {
		*function = (struct jf_function){};
		return JF_STUCK;
	}
	cursor->at = path->at;
	cursor->state = path->state;
	if (function->is_gap ? jf_is_in_veneer(cursor->at, function->start, function->end) :
			       function->site && cursor->at <= function->site)
		return jf_answer_at_return(cursor);
	if (function->is_gap)
		return JF_STUCK;

	cursor->start = function->start;
	cursor->end = function->end;
	if (path == r->paths && !jf_begin_reading(cursor))
		return JF_STUCK;
	cursor->limit = cursor->end - cursor->at > r->budget ? cursor->at + r->budget : cursor->end;
	while ((stop = jf_follow(cursor)) == JF_FORKS)
		add_path(r, cursor->target);
	if (stop == JF_JUMPS)
		add_path(r, cursor->target);
	else if (stop == JF_TRAPS)
		r->trapped_at = cursor->target;
	r->budget -= cursor->at - path->at;
	if (cursor->at > path->at) {
		r->low = path->at < r->low ? path->at : r->low;
		r->high = cursor->at > r->high ? cursor->at : r->high;
	}
	return stop;
}

static struct jf_answer read_from(struct reading *r, const u8 *start, bool all_must_agree)
{
	struct jf_answer found = answer_of(JF_UNSETTLED);
	const struct jf_answer *latest = &r->cursor.answer;
	const struct path *path;

	r->paths[0] = (struct path){ start };
	r->nr_paths = 1;
	for (path = r->paths; path < r->paths + r->nr_paths; path++) {
		switch (follow_path(r, path)) {
		case JF_ANSWERED:
			if (!all_must_agree || (latest->finding == JF_WHOLE &&
						found.finding == JF_UNSETTLED))
				return *latest;
			if (found.finding == JF_UNSETTLED)
				found = *latest;
			if (found.finding != latest->finding || found.offset != latest->offset)
				return answer_of(JF_UNSETTLED);
			found.by_record |= latest->by_record;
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
		if (r->incomplete && all_must_agree)
			break;
	}
	return r->incomplete ? answer_of(JF_TOO_LONG) : found;
}

/*
 * WARN_ON() and BUG_ON() stop at a trap instruction, from which there is nothing to read ahead.  So
 * read from the function's entry instead.  If some path comes to the trap at @pc without having
 * made a frame, then the return address is still where it was at the entry.
 */
static struct jf_answer read_up_to_trap(struct reading *r, const u8 *pc,
					const struct jf_function *function)
{
	const struct path *path;

	r->paths[0] = (struct path){ function->site ? function->site + JF_SITE_SIZE :
						      function->start };
	r->nr_paths = 1;
	for (path = r->paths; path < r->paths + r->nr_paths && r->budget > 0; path++)
		if (follow_path(r, path) == JF_TRAPS && r->trapped_at == pc &&
		    jf_path_keeps_entry_state(r->cursor.state))
			return answer_of(JF_ENTRY_FINDING);
	return answer_of(JF_UNSETTLED);
}

static struct jf_answer read_one_path(struct reading *r, const u8 *pc,
				      const struct jf_function *function)
{
	struct jf_answer found;

	/* Most often it is enough to take no branch. */
	r->cursor.takes_branches = false;
	r->trapped_at = NULL;
	found = read_from(r, pc, false);
	r->cursor.takes_branches = true;
	if (found.finding != JF_UNSETTLED)
		return found;
	return r->trapped_at == pc ? read_up_to_trap(r, pc, function) : read_from(r, pc, false);
}

static struct jf_answer read_all_paths(struct reading *r, const u8 *pc, const u8 *start)
{
	struct jf_answer found, at_start;

	r->cursor.takes_branches = true;
	found = read_from(r, pc, true);
	if (!found.by_record)
		return found;
	at_start = read_from(r, start, true);
	if (at_start.finding == JF_ENTRY_FINDING && !at_start.offset)
		return found;
	return answer_of(at_start.finding == JF_TOO_LONG ? JF_TOO_LONG : JF_UNSETTLED);
}

/* An answer is kept only if it follows from the function's own bytes, as they are now. */
static noinline struct jf_answer read_afresh(const u8 *pc, const struct jf_function *function,
					     enum jf_proof proof)
{
	struct reading r JF_NOT_CLEARED;
	struct jf_answer answer;

	r.function = *function;
	r.low = pc;
	r.high = pc;
	r.budget = JF_AHEAD_BYTES;
	r.incomplete = false;
	r.cursor.probed = NULL;
	r.cursor.displaced = 0;
	r.cursor.met_probe = false;
	answer = proof == JF_ONE_PATH ? read_one_path(&r, pc, function) :
					read_all_paths(&r, pc, function->start);
	if (r.low >= function->start && r.high <= function->end && !r.cursor.met_probe)
		jf_keep_answer(pc, function, proof, answer, r.low, r.high);
	return answer;
}

/* @pc is the first byte of an instruction in @function.  Any context, with interrupts off. */
struct jf_answer jf_read_ahead(const u8 *pc, const struct jf_function *function,
			       enum jf_proof proof)
{
	struct jf_answer answer;

	if (function->site && pc <= function->site)
		return answer_of(JF_ENTRY_FINDING);
	if (function->is_gap)
		return answer_of(jf_is_in_veneer(pc, function->start, function->end) ?
				 JF_ENTRY_FINDING : JF_OUTSIDE);
	answer = jf_recall_answer(pc, function, proof);
	return answer.finding == JF_OUTSIDE ? read_afresh(pc, function, proof) : answer;
}
