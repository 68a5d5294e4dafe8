// SPDX-License-Identifier: GPL-2.0
/*
 * Read the machine code of arm64's functions for return hooks during module init, and make the rows
 * that hook/return_code.h describes.
 *
 * From every instruction, we read on to the function's end, and follow the copies between registers
 * and the loads from the stack.  If a value that we want exists already at the start, its place is
 * one of the row's origins.  One path is enough, because a compiler keeps a live value in the same
 * place whichever branch comes next.  An origin is a register, or for JF_SP, the stack word at sp
 * plus the origin's offset.
 *
 * Role			The row's origins are
 * JF_POPS_GRAPH_HOOK	the address that ftrace_return_to_handler() is going to return
 * JF_GRAPH_TRAMPOLINE	the address at which return_to_handler is going to continue
 * JF_CALLS_TRACERS	the return addresses that are in no frame record: first the one into the
 *			traced function, and then perhaps that function's own
 * JF_RETHOOK_TRAMPOLINE	the return address, while that is in no frame record
 *
 * In newer kernels the trampoline of kretprobes needs no rows, because it is a breakpoint, and
 * nothing interrupts the handler of that exception.
 */
#include <asm/insn.h>
#include <arch/hook.h>

#include "compat/kallsyms.h"
#include "decode.h"
#include "hook/return_code.h"

#define MAX_STEPS	48	/* the most instructions that are read for one row */
#define RET_X9		0xd65f0120
#define BR_X17		0xd61f0220

/* The effect of the instructions that have been read. */
struct reading {
	struct jf_origin of[JF_SP];	/* where each register's value was at the start */
	s16 sp;				/* how far sp has moved */
	bool has_written_stack;
	bool has_loaded_fp;
	unsigned int nr_records;	/* how often x29 has been pointed at the stack */
};

static const struct jf_origin unknown = { JF_NO_REG };

static void load(struct reading *r, unsigned int reg, s32 offset)
{
	if (reg < JF_SP && !r->has_written_stack && r->sp + offset >= 0)
		r->of[reg] = (struct jf_origin){ JF_SP, r->sp + offset };
}

/* Apply @word, which doesn't branch and is decoded in @op.  Returns false if sp gets lost. */
static bool apply(struct reading *r, u32 word, const struct jf_op *op)
{
	const bool is_copy = op->effect == JF_MOVE && op->base < JF_SP && !op->value;
	const struct jf_origin copied = is_copy ? r->of[op->base] : unknown;
	const unsigned long clobbers = op->clobbers | (op->step ? JF_SET(op->base) : 0);
	unsigned int reg;

	for_each_set_bit(reg, &clobbers, JF_SP)
		r->of[reg] = is_copy ? copied : unknown;

	if (op->effect == JF_STORE && (op->base == JF_SP || op->base == JF_FP))
		r->has_written_stack = true;
	if (op->effect == JF_LOAD && op->base == JF_SP) {
		if ((word & 0xffc00000) == 0xf9400000) {		/* ldr xN, [sp, #offset] */
			load(r, word & 31, op->value);
		} else if ((word & 0xfe400000) == 0xa8400000) {		/* ldp xN, xM */
			load(r, word & 31, op->value);
			load(r, word >> 10 & 31, op->value + sizeof(long));
		}
	}
	if (op->clobbers & JF_SET(JF_FP)) {
		r->has_loaded_fp |= op->effect != JF_MOVE || op->base != JF_SP;
		r->nr_records++;
	}

	if (op->clobbers & JF_SET(JF_SP)) {
		r->sp += op->value;
		return op->effect == JF_MOVE && op->base == JF_SP && op->value == (s16)op->value;
	}
	r->sp += op->base == JF_SP ? op->step : 0;
	return true;
}

/*
 * Read from @at, with no conditional branch taken, up to the first call, return or indirect jump.
 * Returns that instruction, or 0 if the reading came to anything else that it can't follow.
 *
 * The reading must stay within @code.  The last words of a function's symbol may be the next
 * function's pointer to its ftrace_ops, and half of that pointer can look like a jump to anywhere.
 */
static u32 read_on(struct reading *r, const u32 *at, const struct jf_return_code *code)
{
	struct jf_op op;
	unsigned int i;

	*r = (struct reading){};
	for (i = 0; i < JF_SP; i++)
		r->of[i].reg = i;
	for (i = 0; i < MAX_STEPS && (unsigned long)at - code->start < code->size; i++) {
		jf_decode(*at, &op);
		if (op.flow == JF_CALL || op.flow == JF_CALL_INDIRECT || op.flow == JF_LEAVES)
			return *at;
		if (op.flow == JF_JUMP)
			at += op.value / JF_INSN_SIZE;
		else if (op.flow == JF_BRANCH || (op.flow == JF_NEXT && apply(r, *at, &op)))
			at++;
		else
			break;
	}
	return 0;
}

static void add_origin(struct jf_return_row *row, const struct reading *r, unsigned int reg)
{
	row->origins[row->nr_origins++] = r->of[reg];
}

/*
 * ftrace_caller is entered with the traced function's return address in x9, and its own in x30.  It
 * makes a frame record for each, x9's first, and calls the tracers.  Then it reloads x29, and
 * returns through x9, or jumps through x17 to a BPF trampoline with the registers as at its entry.
 */
static void find_missing_returns(struct jf_return_row *row, const struct reading *r, u32 last)
{
	struct jf_op op;

	jf_decode(last, &op);
	if (r->has_loaded_fp)
		return;
	if (last == RET_X9) {
		add_origin(row, r, 9);
		add_origin(row, r, JF_LR);
	} else if (last == BR_X17 || (op.flow != JF_LEAVES && r->nr_records == 2)) {
		add_origin(row, r, JF_LR);
		add_origin(row, r, 9);
	} else if (op.flow != JF_LEAVES && r->nr_records == 1) {
		add_origin(row, r, JF_LR);
	}
}

/*
 * In older kernels, __kretprobe_trampoline is entered with its own address in x30.  It makes a
 * frame record of that, calls the handlers, reloads x29, and returns to the true address through
 * x30.
 */
static void find_unrecorded_return(struct jf_return_row *row, const struct reading *r, u32 last)
{
	if (!r->has_loaded_fp && r->nr_records == (last != JF_RET))
		add_origin(row, r, JF_LR);
}

/* Fill in the origins of @row, in @code.  Returns false if there are none, or one is unknown. */
static bool find_origins(struct jf_return_row *row, const struct jf_return_code *code)
{
	struct reading r;
	const u32 last = read_on(&r, (const u32 *)row->ip, code);

	if (last && code->role == JF_CALLS_TRACERS)
		find_missing_returns(row, &r, last);
	else if (last && code->role == JF_RETHOOK_TRAMPOLINE)
		find_unrecorded_return(row, &r, last);
	else if (last == JF_RET || (last & ~0x400) == 0xd65f0bff)	/* ret, retaa or retab */
		add_origin(row, &r, code->role == JF_POPS_GRAPH_HOOK ? 0 : JF_LR);
	return row->nr_origins && row->origins[0].reg != JF_NO_REG &&
	       row->origins[row->nr_origins - 1].reg != JF_NO_REG;
}

/* Add a row for each instruction of @code, which may be NULL, that has origins. */
static void add_rows(const struct jf_return_code *code)
{
	bool has_rows = false;
	unsigned long ip;

	if (!code)
		return;
	for (ip = code->start; ip < code->start + code->size; ip += JF_INSN_SIZE) {
		struct jf_return_row row = { ip };

		if (!find_origins(&row, code))
			continue;
		jf_add_return_row(&row);
		has_rows = true;
	}
	if (!has_rows)
		jf_cannot_read_return_code(code);
}

/* Return the first of the @names, which end with NULL, that the kernel has; or the last name. */
static const char *first_symbol(const char *const *names)
{
	while (names[1] && !jf_symbol_start(*names))
		names++;
	return *names;
}

void jf_read_return_code(void)
{
	/* ftrace's entry code is in one piece, but its labels depend on the kernel. */
	static const char *const first[] = { "ftrace_regs_caller", "ftrace_caller", NULL };
	static const char *const last[] = {
		"ftrace_caller_direct", "ftrace_common_return", "ftrace_call", NULL
	};
	const struct jf_return_code *code;

	code = jf_need_return_code(JF_RETHOOK_TRAMPOLINE, "__kretprobe_trampoline", NULL);
	if (code && !aarch64_insn_is_brk(*(const u32 *)code->start))
		add_rows(code);
	add_rows(jf_need_return_code(JF_CALLS_TRACERS, first_symbol(first), first_symbol(last)));
	if (!IS_ENABLED(CONFIG_FUNCTION_GRAPH_TRACER))
		return;
	add_rows(jf_need_return_code(JF_GRAPH_TRAMPOLINE, "return_to_handler", NULL));
	add_rows(jf_need_return_code(JF_POPS_GRAPH_HOOK, "ftrace_return_to_handler", NULL));
}
