/* SPDX-License-Identifier: GPL-2.0 */
/* What reading ahead can find, and how far it has come on one path. */
#ifndef _JF_COMPILED_COMPILED_H
#define _JF_COMPILED_COMPILED_H

#include <linux/types.h>

/* Plain C. */

/* Hardened kernels clear every variable.  For a large one, that would double a sample's cost. */
#if __has_attribute(uninitialized)
#define JF_NOT_CLEARED	__attribute((uninitialized))
#else
#define JF_NOT_CLEARED
#endif

/* Where each compiled function lies, in vmlinux and in the live modules.  Plain C. */
struct jf_function {
	const u8 *start, *end;
	const u8 *site;		/* where it can be traced, or NULL.  Only a compiler makes these. */
	bool is_gap;		/* it is no function, but entry code or what lies between two */
};

/* The caller has interrupts off, and the code stays mapped until it turns them on. */
bool jf_find_function(const u8 *at, struct jf_function *function);

void jf_functions_start(void);
void jf_functions_stop(void);
unsigned long jf_functions_bytes(void);

enum jf_finding {
	JF_WHOLE,	/* the chain of frame records lacks nothing */
	JF_IN_LINK,	/* it lacks the return address, which is in the link register */
	JF_ON_STACK,	/* it lacks the one at sp + offset */
	JF_OUTSIDE,	/* the instruction is in no function that we know */
	JF_UNSETTLED,
	JF_TOO_LONG,
};

/* How much proves one. */
enum jf_proof { JF_ONE_PATH, JF_ALL_PATHS };

struct jf_answer {
	u8 finding;
	bool by_record;	/* it is where the frame record that comes next will have it */
	s16 offset;
};

/* How a run of instructions ends. */
enum jf_stop {
	JF_ANSWERED,	/* an answer */
	JF_FORKS,	/* to the target, or on */
	JF_JUMPS,
	JF_TRAPS,	/* at the instruction that the target points to */
	JF_STUCK,	/* at something that can't be followed */
	JF_RUNS_OUT,
};

/* What has happened since the interrupted instruction.  Places count from its sp.  All 0 there. */
union jf_path_state {
	struct {
		s16 sp;
		s16 low, high;	/* the stack has been written to between these */
		s16 arch;	/* for the CPU's use */
	};
	u64 all;
};

#define JF_FARTHEST_PLACE	0x4000

static inline bool jf_is_near(s64 place)
{
	return place > -JF_FARTHEST_PLACE && place < JF_FARTHEST_PLACE;
}

static inline void jf_note_stack_write(union jf_path_state *state, int place, int size)
{
	const bool first = state->low == state->high;

	if (first || place < state->low)
		state->low = place;
	if (first || place + size > state->high)
		state->high = place + size;
}

/* Does the stack hold now what it will hold there at the trail's end? */
static inline bool jf_stack_is_unwritten(union jf_path_state state, int place, int size)
{
	return place >= 0 && (place >= state.high || place + size <= state.low);
}

#define JF_MAX_DISPLACED	24

struct jf_cursor {
	const u8 *at;
	const u8 *limit;	/* no instruction that starts here or later is read */
	const u8 *start, *end;	/* nor any byte outside these, which bound the function */
	union jf_path_state state;
	const u8 *target;
	struct jf_answer answer;
	bool takes_branches;	/* if not, it need not stop at one */
	bool met_probe;
	u8 displaced;		/* by the last kprobe on the way: so many bytes, */
	const u8 *probed;	/* from here on.  They are these: */
	u8 plain[JF_MAX_DISPLACED];
};

/* Only assembly calls into the middle of its own function, and it may have no frame for that. */
static inline bool jf_is_inner_call(const struct jf_cursor *cursor, const u8 *callee)
{
	return callee > cursor->start && callee < cursor->end;
}

/* ahead.c */

/* The budget for one answer. */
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

static inline void jf_count_finding(enum jf_finding finding)
{
	static const u8 stats[] = {
		[JF_WHOLE]	= JF_COMPILED_WHOLE,
		[JF_IN_LINK]	= JF_COMPILED_FIXED,
		[JF_ON_STACK]	= JF_COMPILED_FIXED,
		[JF_OUTSIDE]	= JF_COMPILED_OUTSIDE,
		[JF_UNSETTLED]	= JF_COMPILED_UNSETTLED,
		[JF_TOO_LONG]	= JF_COMPILED_TOO_LONG,
	};

	jf_count(stats[finding]);
}
#endif

#endif /* _JF_COMPILED_COMPILED_H */
