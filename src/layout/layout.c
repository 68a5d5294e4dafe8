// SPDX-License-Identifier: GPL-2.0
/*
 * The analyser: derive unwind rows from machine code.  A row says where the return address and the
 * caller's frame pointer are, from some offset in the code onwards, or that this is unknown.
 *
 * This is a data-flow analysis.  Each instruction gets a state (struct jf_state), which holds what
 * is known about the stack just before the instruction runs.  The analyser follows every path from
 * the entry.  Where paths meet, it keeps only what their states agree on, and follows the code
 * again if that changed the state.  When no state changes any more, it converts the states to rows.
 *
 * Merging can only turn a known field of a state into an unknown one, so no instruction is visited
 * more than MAX_VISITS times.  Nothing here allocates or sleeps.  <arch/layout.h> declares the
 * parts that depend on the CPU.
 */
#include <linux/compiler.h>
#include <linux/string.h>
#include <arch/layout.h>

#include "layout/layout.h"

/*
 * The analysis has a mark for each byte of code.  A mark is all 0 unless some path has reached an
 * instruction that starts at that byte.
 */
struct mark {
	u16 state;	/* the state before the instruction, as an index into analysis.states */
	u8 length;	/* the instruction's length, set when it is first decoded */
	/* The instruction is in analysis.queue; can leave the code; is a call. */
	u8 queued:1, exits:1, calls:1;
};

#define ENTRY_STATE	1	/* the index of the entry's state; 0 means "not reached" */
#define MAX_STATES	JITFRAME_MAX_ROWS
#define BPF_LIMIT	16	/* the most states or rows for BPF code, which needs half as many */
#define MAX_VISITS	(JF_STATE_FIELDS + 1)

struct analysis {
	const u8 *text;
	u32 size;
	enum jitframe_code code;
	struct mark *marks;
	u32 nr_marked;		/* how many instructions have been reached */
	u32 *queue;		/* the offsets that are waiting to be visited */
	u32 queued;
	struct jf_state *states;
	unsigned int nr_states;
	unsigned int max_states;
	u32 failed_at;
	enum jitframe_reason failure;
};

static unsigned int max_states(u32 size, enum jitframe_code code)
{
	if (jf_code_is_bpf(code))
		return BPF_LIMIT;
	return size < MAX_STATES / (2 * MAX_VISITS) ? 2 * MAX_VISITS * size + 2 : MAX_STATES;
}

/*
 * The capacity of the queue, for @size bytes of code.  Apart from the starting point, each queued
 * offset is the target of a branch, and a branch instruction takes at least two bytes.  So the
 * queue can only overflow if branch instructions overlap each other.
 */
static u32 max_queued(u32 size)
{
	return size / 2 + 1;
}

size_t jf_layout_scratch_size(u32 size, enum jitframe_code code)
{
	return max_queued(size) * sizeof(u32) + size * sizeof(struct mark) +
	       max_states(size, code) * sizeof(struct jf_state);
}

unsigned int jf_layout_max_rows(u32 size, enum jitframe_code code)
{
	unsigned int limit = jf_code_is_bpf(code) ? BPF_LIMIT : JITFRAME_MAX_ROWS;

	return size < limit ? size : limit;
}

static void fail(struct analysis *a, u32 offset, enum jitframe_reason reason)
{
	if (!a->failure) {
		a->failure = reason;
		a->failed_at = offset;
	}
}

static u16 add_state(struct analysis *a, u32 offset, const struct jf_state *state)
{
	if (a->nr_states == a->max_states) {
		fail(a, offset, JITFRAME_TOO_COMPLEX);
		return ENTRY_STATE;
	}
	a->states[a->nr_states] = *state;
	return a->nr_states++;
}

/*
 * A further path reaches @offset, in state @index.  Merge that state into the one that @offset
 * already has, and return whether the state at @offset changed.
 */
static noinline bool reach_again(struct analysis *a, u32 offset, u16 index)
{
	struct mark *mark = &a->marks[offset];
	struct jf_state met = a->states[mark->state];

	if (!jf_state_meet(&met, &a->states[index]))
		return false;
	mark->state = jf_state_equal(&met, &a->states[index]) ? index : add_state(a, offset, &met);
	return true;
}

/*
 * Record that a path reaches @offset in state @index.  Returns true if the instruction there must
 * be visited, because it is reached for the first time or its state has changed.
 */
static __always_inline bool reach(struct analysis *a, u32 offset, u16 index)
{
	struct mark *mark = &a->marks[offset];

	if (mark->state)
		return mark->state != index && reach_again(a, offset, index);
	mark->state = index;
	a->nr_marked++;
	return true;
}

/* Call reach(), and queue @offset if the instruction there must be visited. */
static __always_inline void reach_later(struct analysis *a, u32 offset, u16 index)
{
	if (!reach(a, offset, index) || a->marks[offset].queued)
		return;
	if (a->queued == max_queued(a->size)) {
		fail(a, offset, JITFRAME_OVERLAP);
		return;
	}
	a->marks[offset].queued = true;
	a->queue[a->queued++] = offset;
}

static bool is_patch_site(const struct analysis *a, const struct jf_op *op, u16 index)
{
	return jf_code_is_bpf(a->code) &&
	       jf_is_patch_site(op, &a->states[index], index == ENTRY_STATE);
}

/*
 * Handle the control flow of @op, the instruction at @offset, after which the state is @index.
 * Queue its target, if that lies inside the code.  Returns whether execution can also go on to the
 * next instruction.
 */
static bool follow(struct analysis *a, u32 offset, const struct jf_op *op, u16 index)
{
	s64 target = jf_branch_target(offset, op);
	bool inside = target >= 0 && target < a->size;
	u32 next = offset + op->length;

	switch (op->flow) {
	case JF_CALL:
		/*
		 * A call of the very next instruction is a trick for pushing that address, and
		 * never returns, so reject it.  Any other target inside the code is analysed as the
		 * entry of a function.
		 */
		if (inside && target == next)
			fail(a, offset, JITFRAME_BAD_INSN);
		else if (inside)
			reach_later(a, target, ENTRY_STATE);
		fallthrough;
	case JF_CALL_INDIRECT:
		a->marks[offset].calls = true;
		return true;
	case JF_BRANCH:
	case JF_JUMP:
		if (inside)
			reach_later(a, target, index);
		else
			a->marks[offset].exits = true;
		/*
		 * The kernel may patch a jump in BPF code into a nop, so follow such a jump both
		 * ways.  It never patches a backward jump.
		 */
		return op->flow == JF_BRANCH ||
		       (is_patch_site(a, op, index) && !(inside && target < next));
	case JF_LEAVES:
		a->marks[offset].exits = true;
		return false;
	case JF_INVALID:
		fail(a, offset, JITFRAME_BAD_INSN);
		return false;
	default:
		return op->flow == JF_NEXT;
	}
}

/* Return the index of the state after @op, given that the state before @op is @index. */
static noinline u16 apply(struct analysis *a, u32 offset, const struct jf_op *op, u16 index)
{
	struct jf_state state = a->states[index];

	jf_state_apply(&state, op, a->code);
	return jf_state_equal(&state, &a->states[index]) ? index : add_state(a, offset, &state);
}

/*
 * Visit the instruction at @offset, and go on through the following ones.  Stop where execution
 * doesn't fall through, or at an instruction whose recorded state this path doesn't change.
 */
static void walk(struct analysis *a, u32 offset)
{
	struct mark *const marks = a->marks;
	const u8 *const text = a->text;
	const u32 size = a->size;
	u16 index = marks[offset].state;
	struct jf_op op;

	for (;;) {
		jf_read_op(text + offset, size - offset, a->code, &op);
		marks[offset].length = op.length;

		if (jf_state_may_change(&a->states[index], &op))
			index = apply(a, offset, &op, index);
		if (op.flow && !follow(a, offset, &op, index))
			return;
		offset += op.length;
		if (offset >= size || !reach(a, offset, index) || a->failure)
			return;
		index = marks[offset].state;
	}
}

static void walk_from(struct analysis *a, u32 offset, u16 index)
{
	reach_later(a, offset, index);
	while (a->queued && !a->failure) {
		offset = a->queue[--a->queued];
		a->marks[offset].queued = false;
		walk(a, offset);
	}
}

/*
 * Analyse the parts of a BPF program that no path from the entry has reached.  They can still run,
 * as the target of an indirect jump or of a jump that the kernel patches in later.
 * jf_unreached_state() says which state to assume for them.
 */
static void walk_unreached(struct analysis *a)
{
	const struct mark *const marks = a->marks;
	const struct jf_state *state, *last = NULL;
	const u32 size = a->size;
	u16 index = 0;
	u32 offset;

	for (offset = 0; offset < size; offset += marks[offset].length ?: JF_INSN_ALIGN) {
		if (marks[offset].state)
			continue;
		state = jf_unreached_state(a->text + offset, size - offset);
		if (!state)
			continue;
		if (state != last)
			index = add_state(a, offset, state);
		last = state;
		walk_from(a, offset, index);
		if (a->failure)
			return;
	}
}

/*
 * Called when some instruction is known to start inside another.  Find the first such instruction,
 * and fail the analysis at its offset.
 */
static void find_overlap(struct analysis *a)
{
	u32 offset, end = 0;

	for (offset = 0; !a->marks[offset].state || offset >= end; offset++)
		if (a->marks[offset].state)
			end = offset + a->marks[offset].length;
	fail(a, offset, JITFRAME_OVERLAP);
}

/*
 * Fill in @row, as an unknown row, for the bytes from @offset on that no path has reached.  Returns
 * the offset at which they end.  They are JITFRAME_NOT_CODE if they are all traps and nops, or if
 * they come last in a type of code that may end with data.  Otherwise they are JITFRAME_UNREACHED.
 */
static u32 describe_gap(const struct analysis *a, u32 offset, struct jitframe_row *row)
{
	u32 end = offset, size;
	bool padding;

	while (end < a->size && !a->marks[end].state)
		end++;
	while (offset < end && (size = jf_padding_size(a->text + offset, end - offset)))
		offset += size;
	padding = offset == end || (end == a->size && a->code != JITFRAME_CODE_PLAIN);
	*row = (struct jitframe_row){ .reason = padding ? JITFRAME_NOT_CODE : JITFRAME_UNREACHED };
	return end;
}

/*
 * Return the offset at which the run of instructions that share the state at @offset ends.  Set
 * *@last to the mark of the run's last instruction, and add the number of its instructions to
 * *@seen.  Fail the analysis if one of them leaves the code in a state that doesn't allow leaving.
 */
static u32 end_of_run(struct analysis *a, u32 offset, const struct mark **last, u32 *seen)
{
	const struct mark *const marks = a->marks, *mark = &marks[offset];
	const u16 index = mark->state;
	const bool may_leave = jf_state_may_leave(&a->states[index], a->code);
	const u32 size = a->size;
	u32 count = 0;

	do {
		mark = &marks[offset];
		if (mark->exits && !may_leave)
			fail(a, offset, JITFRAME_BAD_EXIT);
		offset += mark->length;
		count++;
	} while (offset < size && marks[offset].state == index);
	*last = mark;
	*seen += count;
	return offset;
}

/*
 * Convert the final states into at most @max rows, and return how many.  Neighbouring runs of
 * instructions that unwind in the same way share a row.
 */
static unsigned int write_rows(struct analysis *a, struct jitframe_row *rows, unsigned int max)
{
	const struct mark *last = NULL;
	u32 offset, next, seen = 0;
	unsigned int nr = 0;

	for (offset = 0; offset < a->size; offset = next) {
		bool after_call = last && last->calls;
		struct jitframe_row row;

		if (a->marks[offset].state) {
			jf_state_to_row(&a->states[a->marks[offset].state], &row);
			next = end_of_run(a, offset, &last, &seen);
		} else {
			next = describe_gap(a, offset, &row);
			last = NULL;
		}
		if (nr && jf_same_rule(&row, &rows[nr - 1]))
			continue;
		if (nr == max) {
			fail(a, offset, JITFRAME_TOO_COMPLEX);
			return 0;
		}
		row.offset = offset;
		if (row.base && !after_call)
			row.flags |= JITFRAME_ROW_NO_CALL;
		rows[nr++] = row;
	}
	/* If the loop stepped over a reached instruction, that one starts inside another. */
	if (seen != a->nr_marked)
		find_overlap(a);
	return nr;
}

static unsigned int follow_paths(const u8 *text, u32 size, enum jitframe_code code, void *scratch,
				 struct jitframe_row *rows, unsigned int max_rows)
{
	struct analysis a = {
		.text = text,
		.size = size,
		.code = code,
		.queue = scratch,
		.nr_states = ENTRY_STATE,
		.max_states = max_states(size, code),
	};
	unsigned int nr;

	a.marks = (struct mark *)(a.queue + max_queued(size));
	a.states = (struct jf_state *)(a.marks + size);
	memset(a.marks, 0, size * sizeof(*a.marks));

	walk_from(&a, 0, add_state(&a, 0, jf_entry_state(text, size, code)));
	if (code == JITFRAME_CODE_BPF_PROG && !a.failure)
		walk_unreached(&a);
	nr = a.failure ? 0 : write_rows(&a, rows, max_rows);
	if (!a.failure)
		return nr;

	nr = 0;
	rows[nr++] = (struct jitframe_row){ .reason = a.failure };
	if (a.failed_at && max_rows > 1)
		rows[nr++] = (struct jitframe_row){ .offset = a.failed_at, .reason = a.failure };
	return nr;
}

/*
 * Derive the rows for the @size bytes of code at @text, and store at most @max_rows of them in
 * @rows.  Returns the number of rows, which is at least one.  @code says what may be assumed about
 * the code.  @scratch must have jf_layout_scratch_size() bytes, aligned for a u32.
 *
 * If the analysis fails as a whole, every row is unknown and has the reason for the failure.  The
 * last row's offset is then that of the instruction at fault.
 */
unsigned int jf_layout_derive(const u8 *text, u32 size, enum jitframe_code code, void *scratch,
			      struct jitframe_row *rows, unsigned int max_rows)
{
	unsigned int nr = 0;

	if (code == JITFRAME_CODE_BPF_PROG)
		nr = jf_standard_rows(text, size, scratch, rows, max_rows);
	return nr ?: follow_paths(text, size, code, scratch, rows, max_rows);
}
