/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Types and functions for finding the caller of interrupted compiled code, which means code in
 * vmlinux or in a module.
 *
 * A frame-pointer unwinder follows a chain of frame records, each of which holds a saved frame
 * pointer and a return address.  A function has no record during its prologue and its epilogue, and
 * a leaf function may never make one.  If an exception arrives there, the chain lacks the
 * function's return address, and the caller is missing from the stack trace.  jitframe finds that
 * address by "reading ahead": it decodes the instructions from the interrupted one onwards, until
 * one of them reveals where the return address is.  See docs/compiled.md.
 *
 * Outside the __KERNEL__ section this header is plain C, so that the host tests can build it.
 */
#ifndef _JF_COMPILED_COMPILED_H
#define _JF_COMPILED_COMPILED_H

#include <linux/types.h>

/*
 * Exempts a local variable from CONFIG_INIT_STACK_ALL_*, which makes the compiler initialise every
 * variable on the stack.  Clearing a large variable would double the cost of a profiler's sample.
 */
#if __has_attribute(uninitialized)
#define JF_NOT_CLEARED	__attribute((uninitialized))
#else
#define JF_NOT_CLEARED
#endif

/* The bounds of one compiled function, in vmlinux or in a live module. */
struct jf_function {
	const u8 *start, *end;
	/*
	 * The function's ftrace call site, or NULL if it has none.  Only compilers emit these
	 * sites, so a function that has a site is not hand-written assembly.
	 */
	const u8 *site;
	/* The range is not a function: it is entry code, or the bytes between two functions. */
	bool is_gap;
};

/*
 * Fill in @function for the function or gap that contains @at.  Returns false if functions.c has no
 * entry that covers @at.  The caller must have interrupts off.  That holds off RCU grace periods,
 * so the code stays mapped until the caller turns interrupts on again.
 */
bool jf_find_function(const u8 *at, struct jf_function *function);

void jf_functions_start(void);
void jf_functions_stop(void);
unsigned long jf_functions_bytes(void);

/* What reading ahead has found out about the interrupted function's return address. */
enum jf_finding {
	JF_WHOLE,	/* the chain of frame records is complete: there is no frame to add */
	JF_IN_LINK,	/* the chain lacks the return address, which is in the link register */
	JF_ON_STACK,	/* the chain lacks the return address, which is at sp + jf_answer.offset */
	JF_IN_SHADOW,	/* the chain lacks the return address, which is on the shadow call stack */
	JF_OUTSIDE,	/* the instruction is in no function that we know */
	JF_UNSETTLED,	/* the code doesn't reveal where the return address is */
	JF_TOO_LONG,	/* reading gave up at JF_AHEAD_BYTES or JF_AHEAD_PATHS */
};

/*
 * How much evidence an answer needs.  With JF_ONE_PATH, the first path through the code that gives
 * an answer is believed, which is sound for a compiler's output.  With JF_ALL_PATHS, every path
 * must give the same answer, which is for code that may be hand-written.
 */
enum jf_proof { JF_ONE_PATH, JF_ALL_PATHS };

struct jf_answer {
	u8 finding;	/* an enum jf_finding */
	/*
	 * The answer was inferred from code that sets up a frame record, and not from a return: it
	 * is the value that the new record will hold as its return address.
	 */
	bool by_record;
	s16 offset;	/* for JF_ON_STACK: in bytes, from the interrupted sp */
};

/* Why jf_follow() stopped reading instructions. */
enum jf_stop {
	JF_ANSWERED,	/* it has stored an answer in cursor->answer */
	JF_FORKS,	/* a conditional branch, to cursor->target or on to cursor->at */
	JF_JUMPS,	/* an unconditional jump to cursor->target */
	JF_TRAPS,	/* a trap instruction, such as BUG()'s; cursor->target is its address */
	JF_STUCK,	/* an instruction that can't be followed, such as an indirect jump */
	JF_RUNS_OUT,	/* it reached cursor->limit, and nothing before that was decisive */
};

/*
 * The effect on the stack of the instructions that have been read along one path.  A "place" is a
 * stack address, given as an offset in bytes from the value of sp at the start of the reading,
 * which is normally the interrupted instruction.  All fields are 0 at that start.
 */
union jf_path_state {
	struct {
		s16 sp;		/* the place that the stack pointer has moved to */
		s16 low, high;	/* all the path's stack writes lie in the places [low, high) */
		s16 arch;	/* private to src/arch/CPU/follow.c */
	};
	u64 all;
};

#define JF_FARTHEST_PLACE	0x4000

/* Is @place small enough to be tracked in the s16 fields of union jf_path_state? */
static inline bool jf_is_near(s64 place)
{
	return place > -JF_FARTHEST_PLACE && place < JF_FARTHEST_PLACE;
}

/* Record in @state that the path writes @size bytes of the stack at @place. */
static inline void jf_note_stack_write(union jf_path_state *state, int place, int size)
{
	const bool first = state->low == state->high;

	if (first || place < state->low)
		state->low = place;
	if (first || place + size > state->high)
		state->high = place + size;
}

/*
 * Will the @size bytes at @place be unchanged when execution gets to the end of the path that
 * @state describes?  Only then can the unwinder read now what the code will find there later.  A
 * negative @place is below the interrupted sp, where nothing valid is stored yet.
 */
static inline bool jf_stack_is_unwritten(union jf_path_state state, int place, int size)
{
	return place >= 0 && (place >= state.high || place + size <= state.low);
}

#define JF_MAX_DISPLACED	24

/* The position and the state of a reading along one path.  jf_follow() advances it. */
struct jf_cursor {
	const u8 *at;		/* the next instruction to read */
	const u8 *limit;	/* no instruction that starts here or later is read */
	const u8 *start, *end;	/* the function's bounds; no byte outside them is read */
	union jf_path_state state;
	const u8 *target;	/* set with JF_FORKS, JF_JUMPS and JF_TRAPS */
	struct jf_answer answer;
	bool takes_branches;	/* if false, jf_follow() may treat branches as not taken */
	bool met_probe;		/* the reading met a kprobe, so don't cache its answer */
	/*
	 * The most recent kprobe on the path has overwritten @displaced bytes of code, starting at
	 * @probed.  @plain is a copy of the code from @probed on, with the original bytes put back.
	 */
	u8 displaced;
	const u8 *probed;
	u8 plain[JF_MAX_DISPLACED];
};

/*
 * Is @callee inside the function that @cursor is reading, past its first byte?  Only assembly code
 * makes such calls, and it may do so without a frame record.  So unlike an ordinary call, such a
 * call doesn't prove that the function has a record.
 */
static inline bool jf_is_inner_call(const struct jf_cursor *cursor, const u8 *callee)
{
	return callee > cursor->start && callee < cursor->end;
}

/* ahead.c */

/* The most bytes of code, and the most paths, that are read to find one answer. */
#define JF_AHEAD_BYTES	1024
#define JF_AHEAD_PATHS	48

struct jf_answer jf_read_ahead(const u8 *pc, const struct jf_function *function,
			       enum jf_proof proof);

/* answers.c */
struct jf_answer jf_recall_answer(const u8 *pc, const struct jf_function *function,
				  enum jf_proof proof);
void jf_keep_answer(const u8 *pc, const struct jf_function *function, enum jf_proof proof,
		    struct jf_answer answer, const u8 *start, const u8 *end);

#ifdef __KERNEL__
#include "base/stats.h"

/* Count @finding in the statistics that debugfs shows. */
static inline void jf_count_finding(enum jf_finding finding)
{
	static const u8 stats[] = {
		[JF_WHOLE]	= JF_COMPILED_WHOLE,
		[JF_IN_LINK]	= JF_COMPILED_FIXED,
		[JF_ON_STACK]	= JF_COMPILED_FIXED,
		[JF_IN_SHADOW]	= JF_COMPILED_FIXED,
		[JF_OUTSIDE]	= JF_COMPILED_OUTSIDE,
		[JF_UNSETTLED]	= JF_COMPILED_UNSETTLED,
		[JF_TOO_LONG]	= JF_COMPILED_TOO_LONG,
	};

	jf_count(stats[finding]);
}
#endif

#endif /* _JF_COMPILED_COMPILED_H */
