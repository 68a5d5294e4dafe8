// SPDX-License-Identifier: GPL-2.0
/*
 * Derive rows from machine code: follow every path from the entry until the
 * states stop changing, then write them out.
 *
 * The state before an instruction can only lose fields, so no instruction is
 * visited more than MAX_VISITS times.  Nothing here allocates or sleeps.
 */
#include <linux/compiler.h>
#include <linux/string.h>
#include <arch/layout.h>

#include "layout/layout.h"

/* What is known of one byte of code.  It is all 0 unless an instruction starts there. */
struct mark {
	u16 state;	/* before the instruction: an index into the states */
	u8 length;	/* once it has been visited */
	u8 queued:1, exits:1, calls:1;
};

#define ENTRY_STATE	1
#define MAX_STATES	JITFRAME_MAX_ROWS
#define BPF_LIMIT	16	/* on states and rows; the JIT needs half as many */
#define MAX_VISITS	(JF_STATE_FIELDS + 1)

struct analysis {
	const u8 *text;
	u32 size;
	enum jitframe_code code;
	struct mark *marks;
	u32 nr_marked;
	u32 *queue;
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

/* Each entry is there for a branch, which takes at least two bytes unless branches overlap. */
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

static noinline bool reach_again(struct analysis *a, u32 offset, u16 index)
{
	struct mark *mark = &a->marks[offset];
	struct jf_state met = a->states[mark->state];

	if (!jf_state_meet(&met, &a->states[index]))
		return false;
	mark->state = jf_state_equal(&met, &a->states[index]) ? index : add_state(a, offset, &met);
	return true;
}

/* Reach @offset in state @index.  Return whether it must be visited. */
static __always_inline bool reach(struct analysis *a, u32 offset, u16 index)
{
	struct mark *mark = &a->marks[offset];

	if (mark->state)
		return mark->state != index && reach_again(a, offset, index);
	mark->state = index;
	a->nr_marked++;
	return true;
}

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

/* Follow @op's branch, if any.  Return whether the next instruction follows it. */
static bool follow(struct analysis *a, u32 offset, const struct jf_op *op, u16 index)
{
	s64 target = jf_branch_target(offset, op);
	bool inside = target >= 0 && target < a->size;
	u32 next = offset + op->length;

	switch (op->flow) {
	case JF_CALL:
		/* A call to the next instruction only puts that address on the stack. */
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
		/* The kernel patches no backward jump. */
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

/* Return the state after @op. */
static noinline u16 apply(struct analysis *a, u32 offset, const struct jf_op *op, u16 index)
{
	struct jf_state state = a->states[index];

	jf_state_apply(&state, op, a->code);
	return jf_state_equal(&state, &a->states[index]) ? index : add_state(a, offset, &state);
}

/* Visit the instruction at @offset and those after it, while their states change. */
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

/* In a BPF program, some code is reached only by an indirect jump or after a patch. */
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

/* Some instruction starts inside another: find it. */
static void find_overlap(struct analysis *a)
{
	u32 offset, end = 0;

	for (offset = 0; !a->marks[offset].state || offset >= end; offset++)
		if (a->marks[offset].state)
			end = offset + a->marks[offset].length;
	fail(a, offset, JITFRAME_OVERLAP);
}

/* Describe the unreached bytes from @offset on, and return their end. */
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

/* Return the end of the run of instructions at @offset that share a state. */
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
 * Fill @rows for @size bytes of @text, and return how many there are: at least
 * one.  @scratch has jf_layout_scratch_size() bytes, aligned for a u32.
 *
 * If the analysis fails as a whole, all rows are unknown, and the last gives
 * the offset and the reason.
 */
unsigned int jf_layout_derive(const u8 *text, u32 size, enum jitframe_code code, void *scratch,
			      struct jitframe_row *rows, unsigned int max_rows)
{
	unsigned int nr = 0;

	if (code == JITFRAME_CODE_BPF_PROG)
		nr = jf_standard_rows(text, size, scratch, rows, max_rows);
	return nr ?: follow_paths(text, size, code, scratch, rows, max_rows);
}
