// SPDX-License-Identifier: GPL-2.0
/*
 * Nearly every BPF program has the same frame: "push %rbp; mov %rsp, %rbp" at its start,
 * and one "leave; ret".  The rows of those are known.  So it is enough to check, in one
 * sweep, that nothing else changes the frame or branches into them.
 */
#include <arch/layout.h>

/* A sweep that fails is wasted, so bound it. */
#define MAX_SIZE	4096

struct sweep {
	const u8 *text;
	u32 size;
	struct jitframe_row *row;		/* the next */
	struct {
		u32 starts, targets;		/* of the body's instructions; of its branches */
	} *bits;				/* for each 32 bytes of code */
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
 * What the JIT writes byte for byte needs no decoding.  None of it touches rbp or branches.
 * It isn't marked as instructions, so a branch to it makes the sweep fail.
 */
#define LANDING_PAD		"\xf3\x0f\x1e\xfa"
#define TRACING_NOP	"\x0f\x1f\x44\x00\x00"
#define TAIL_CALL_NOP	"\x0f\x1f\x00"
/* A classic filter's: push %rbx; push %r13; xor %eax, %eax; xor %r13d, %r13d; mov %rdi, %rbx */
#define FILTER_SETUP	"\x53\x41\x55\x31\xc0\x45\x31\xed\x48\x89\xfb"

static __always_inline u32 skip(const struct sweep *sweep, u32 offset, const char *bytes, u32 size)
{
	return has_bytes(sweep, offset, bytes, size) ? offset + size : offset;
}

#define SKIP(sweep, offset, bytes)	skip(sweep, offset, bytes, sizeof(bytes) - 1)

/* Each of these returns the offset of its end, or 0 if the code isn't standard. */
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

/* From just after "leave": a return, or a jump to a return thunk; and then any traps. */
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

/* rsp isn't tracked in the body, so only what names rbp needs a closer look. */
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

/* It ends with the code, or after "leave", which sets @left. */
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
	/* The JIT writes the epilogue for the first exit, and later ones jump back to it. */
	if (offset && offset < size && (!body(&sweep, offset, &left) || left))
		return 0;

	for (i = 0; i <= size / 32; i++)
		if (sweep.bits[i].targets & ~sweep.bits[i].starts)
			return 0;
	return offset ? sweep.row - rows : 0;
}
