// SPDX-License-Identifier: GPL-2.0
/*
 * A fast path for deriving the unwind rows of a BPF program, which avoids the full analysis in
 * src/layout/layout.c.
 *
 * Nearly every program has the same "standard" frame: "push %rbp; mov %rsp, %rbp" at its start, and
 * a single "leave; ret".  The rows for that frame are known in advance.  So it is enough to check,
 * in one linear pass (a "sweep"), that no other instruction changes the frame, and that every
 * branch within the program lands on an instruction of its body.
 */
#include <arch/layout.h>

/* If a sweep fails, the full analysis runs too.  Limit the wasted work by skipping large code. */
#define MAX_SIZE	4096

struct sweep {
	const u8 *text;
	u32 size;
	struct jitframe_row *row;		/* the next row to fill in */
	struct {
		/* Bitmaps: where the body's instructions start, and where its branches lead. */
		u32 starts, targets;
	} *bits;				/* one element for each 32 bytes of code */
};

static void add_row(struct sweep *sweep, u32 offset, u8 base, s16 cfa)
{
	*sweep->row++ = (struct jitframe_row){
		.offset = offset,
		.base = base,
		.cfa = cfa,
		.bp = base == JITFRAME_BP ? -cfa : 0,
		.flags = JITFRAME_ROW_NO_CALL,
	};
}

static __always_inline bool read_op(const struct sweep *sweep, u32 offset, struct jf_op *op)
{
	if (offset >= sweep->size || jf_is_trap(sweep->text + offset))
		return false;
	jf_memo_decode(&jf_memo, sweep->text + offset, sweep->size - offset, op);
	return true;
}

static __always_inline bool has_bytes(const struct sweep *sweep, u32 offset, const char *bytes,
				      u32 size)
{
	return sweep->size - offset > size && !__builtin_memcmp(sweep->text + offset, bytes, size);
}

/*
 * The JIT always emits these sequences in exactly this form, so the sweep skips them without
 * decoding.  None of them touches rbp or branches.  Their bytes aren't recorded in the starts
 * bitmap, so a branch into one of them makes the sweep fail.
 */
#define LANDING_PAD		"\xf3\x0f\x1e\xfa"
#define TRACING_NOP	"\x0f\x1f\x44\x00\x00"
#define TAIL_CALL_NOP	"\x0f\x1f\x00"
/*
 * The start of a classic BPF filter's body:
 *	push %rbx; push %r13; xor %eax, %eax; xor %r13d, %r13d; mov %rdi, %rbx
 */
#define FILTER_SETUP	"\x53\x41\x55\x31\xc0\x45\x31\xed\x48\x89\xfb"

static __always_inline u32 skip(const struct sweep *sweep, u32 offset, const char *bytes, u32 size)
{
	return has_bytes(sweep, offset, bytes, size) ? offset + size : offset;
}

#define SKIP(sweep, offset, bytes)	skip(sweep, offset, bytes, sizeof(bytes) - 1)

/*
 * prologue(), epilogue() and body() each check one part of the program and add its rows.  Each
 * returns the offset at which its part ends, or 0 if the code doesn't have the standard frame.
 */
static u32 prologue(struct sweep *sweep)
{
	struct jf_op op;
	u32 offset;

	offset = SKIP(sweep, 0, LANDING_PAD);
	offset = SKIP(sweep, offset, TRACING_NOP);
	offset = SKIP(sweep, offset, TAIL_CALL_NOP);
	while (!has_bytes(sweep, offset, "\x55\x48\x89\xe5", 4)) {
		if (!read_op(sweep, offset, &op) || op.effect || op.flow)
			return 0;
		offset += op.length;
	}
	add_row(sweep, 0, JITFRAME_SP, 8);
	add_row(sweep, offset + 1, JITFRAME_SP, 16);
	return offset + 4;
}

/*
 * @offset is just after the leave.  Expect a return or a jump to a return thunk there, followed by
 * any number of int3s.
 */
static u32 epilogue(struct sweep *sweep, u32 offset)
{
	struct jf_op op;

	if (!read_op(sweep, offset, &op) || op.effect ||
	    (op.flow != JF_LEAVES &&
	     (op.flow != JF_JUMP || (u64)jf_branch_target(offset, &op) < sweep->size)))
		return 0;
	add_row(sweep, offset, JITFRAME_SP, 8);

	offset += op.length;
	if (offset < sweep->size && jf_is_trap(sweep->text + offset))
		*sweep->row++ = (struct jitframe_row){ offset, .reason = JITFRAME_NOT_CODE };
	while (offset < sweep->size && jf_is_trap(sweep->text + offset))
		offset++;
	return offset;
}

static noinline bool changes_nothing(const struct jf_op *op)
{
	struct jf_state state = jf_state_in_bpf_body;

	if (!jf_state_may_change(&state, op))
		return true;
	jf_state_apply(&state, op, JITFRAME_CODE_BPF_PROG);
	return jf_state_equal(&state, &jf_state_in_bpf_body);
}

/*
 * Does @op leave the frame as it is?  The analyser doesn't track rsp in a BPF program's body, so
 * only an instruction that involves rbp needs the full check in changes_nothing().
 */
static __always_inline bool keeps_frame(const struct jf_op *op)
{
	return (!op->clobbers_bp && op->dst != JF_BP && op->src != JF_BP) || changes_nothing(op);
}

static bool stays_in_body(struct sweep *sweep, u32 offset, const struct jf_op *op)
{
	u64 target = jf_branch_target(offset, op);

	if (op->flow != JF_BRANCH && op->flow != JF_JUMP)
		return op->flow == JF_CALL ? target >= sweep->size : op->flow == JF_CALL_INDIRECT;
	if (target < sweep->size)
		sweep->bits[target / 32].targets |= 1U << target % 32;
	return true;
}

/*
 * Check the body from @offset on.  Stop at the end of the code, or just after a leave instruction,
 * in which case *@left is set to true.
 */
static u32 body(struct sweep *sweep, u32 offset, bool *left)
{
	struct jf_op op;

	add_row(sweep, offset, JITFRAME_BP, 16);
	offset = SKIP(sweep, offset, LANDING_PAD);
	offset = SKIP(sweep, offset, FILTER_SETUP);
	for (*left = false; offset < sweep->size && !*left; offset += op.length) {
		if (!read_op(sweep, offset, &op))
			return 0;
		sweep->bits[offset / 32].starts |= 1U << offset % 32;
		if (op.flow && !stays_in_body(sweep, offset, &op))
			return 0;
		if (!op.effect)
			continue;
		*left = op.effect == JF_LEAVE;
		if (!*left && !keeps_frame(&op))
			return 0;
	}
	return offset;
}

unsigned int jf_standard_rows(const u8 *text, u32 size, void *scratch, struct jitframe_row *rows,
			      unsigned int max_rows)
{
	struct sweep sweep = { .text = text, .size = size, .row = rows, .bits = scratch };
	u32 offset, i;
	bool left;

	if (size < JF_STANDARD_ROWS || max_rows < JF_STANDARD_ROWS || size > MAX_SIZE)
		return 0;
	for (i = 0; i <= size / 32; i++)
		sweep.bits[i].starts = sweep.bits[i].targets = 0;

	offset = prologue(&sweep);
	offset = offset ? body(&sweep, offset, &left) : 0;
	offset = offset && left ? epilogue(&sweep, offset) : 0;
	/*
	 * The JIT emits the epilogue at the program's first exit instruction, and later exits jump
	 * back to it.  So more of the body may follow the epilogue, but with no second leave.
	 */
	if (offset && offset < size && (!body(&sweep, offset, &left) || left))
		return 0;

	for (i = 0; i <= size / 32; i++)
		if (sweep.bits[i].targets & ~sweep.bits[i].starts)
			return 0;
	return offset ? sweep.row - rows : 0;
}
