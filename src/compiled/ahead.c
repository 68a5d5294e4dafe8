// SPDX-License-Identifier: GPL-2.0
/*
 * Decide whether a frame-pointer unwinder would miss the caller of an interrupted compiled
 * function, and if so, find the return address.  The method is to "read ahead": decode instructions
 * from the interrupted one onwards, along the paths that execution could take, until one is
 * decisive.
 *
 * If the code returns, or sets up a frame record, then the function has no record now.  The chain
 * of records lacks its return address, and that instruction reveals where the address is.  If the
 * code makes a call, or uses its record, then the record exists and the chain is complete
 * (JF_WHOLE).  A mistaken JF_WHOLE is harmless: no frame is added, and the trace stays as the
 * kernel made it.
 *
 * In a compiler's output, the frame at an instruction is the same whichever path reaches or leaves
 * that instruction, so one path is enough (JF_ONE_PATH).  For code that may be hand-written, the
 * caller can require that all paths agree (JF_ALL_PATHS).  In that mode, setting up a record counts
 * only if the record will hold the return address that the function was entered with.
 *
 * This file chooses the paths.  src/arch/CPU/follow.c interprets the instructions.  Both are plain
 * C, and also build in user space for the host tests.
 */
#include <arch/compiled.h>

#include "compiled/compiled.h"

/* The state of one search for an answer.  @paths is a queue of the places still to be read from. */
struct reading {
	struct jf_cursor cursor;
	struct jf_function function;	/* the function that the cursor is in */
	const u8 *low, *high;		/* the bounds of all the code that has been read */
	const u8 *trapped_at;		/* the last trap instruction that ended a path */
	long budget;			/* how many more bytes of code may be read */
	bool incomplete;		/* a path was dropped because paths[] was full */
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

/*
 * Queue a path that starts at @at with the cursor's state, unless an equal path was queued before.
 */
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

/*
 * Read along @path until it gives an answer, jumps or can't go on, and return the reason for
 * stopping.  The targets of its branches and of its final jump are queued as new paths.
 *
 * Reading never runs off the end of one function into the next.  But @path may be the target of a
 * jump into another function, whose bounds are then looked up.  A jump to a function's entry (at or
 * before its ftrace site) or to a PLT entry is a tail call, and is treated as a return.
 */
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

/*
 * Read the paths that lead on from @start.  Unless @all_must_agree, return the first answer that
 * any path gives.  With @all_must_agree, return JF_UNSETTLED if two paths differ or one can't be
 * followed; but if the first answer is JF_WHOLE, return it at once, since it adds no frame.
 */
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
 * WARN_ON() and BUG_ON() stop at a trap instruction, and reading can't go on past a trap.  So when
 * the interrupted instruction @pc is a trap, read from the entry of @function instead.  If some
 * path gets to @pc without having made a frame, the return address is still where it was at the
 * entry.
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

	/*
	 * First try the cheap way, which usually suffices: assume that no conditional branch is
	 * taken.
	 */
	r->cursor.takes_branches = false;
	r->trapped_at = NULL;
	found = read_from(r, pc, false);
	r->cursor.takes_branches = true;
	if (found.finding != JF_UNSETTLED)
		return found;
	return r->trapped_at == pc ? read_up_to_trap(r, pc, function) : read_from(r, pc, false);
}

/*
 * Find the answer on which all paths from @pc agree.  @start is the first byte of the function.
 *
 * Hand-written code can set up a frame record around a value that isn't its return address.  So if
 * the answer was inferred from a record, read from @start too, and accept the answer only if all
 * paths from there use the return address that the function was entered with.
 */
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

/*
 * Compute the answer for @pc by reading the code, and cache it if that is safe.  The cache
 * validates an answer by hashing bytes of @function.  So an answer is not cached if the reading
 * left @function, or if it used the original bytes that a kprobe had saved elsewhere.
 */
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

/*
 * Find out whether the chain of frame records lacks the return address of code that was interrupted
 * at @pc, and where that address is.  @pc must be the first byte of an instruction in @function.
 * @proof says whether one path is enough.  Callable in any context, with interrupts off.
 */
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
