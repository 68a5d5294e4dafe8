// SPDX-License-Identifier: GPL-2.0
/*
 * Read the machine code of x86-64's functions for return hooks during module init, and make the
 * rows that hook/return_code.h describes.
 *
 * Each function has a "goal": an instruction at which a known register holds the value that we
 * want.  From every instruction, we read on to the goal and follow the copies between registers.
 * If the value is already in a register at the start, that register is the row's origin.  One path
 * is enough, because a compiler keeps a live value in the same place whichever branch comes next.
 *
 * Role				The origin's register, plus its offset, is
 * JF_POPS_GRAPH_HOOK		the address that ftrace_return_to_handler() is going to return
 * JF_GRAPH_TRAMPOLINE		the address at which return_to_handler is going to continue
 * JF_LINKS_RETHOOK		the llist_node that rethook_hook() is going to link
 *
 * A trampoline's row also has a slot: the offset from rsp of the word from which the hooked
 * function has returned.  The origin JF_SP means that the wanted address is in that word again.
 */
#include <linux/kprobes.h>
#include <asm/text-patching.h>
#include <arch/hook.h>

#include "api/api.h"
#include "decode.h"
#include "hook/return_code.h"
#include "insn.h"
#include "return_hooks.h"
#include "unexported.h"

#define WORD		((int)sizeof(long))
#define AX		0
#define MAX_PADDING	16
#define MAX_STEPS	48	/* the most instructions between a row and the goal */

struct goal {
	const u8 *at;		/* the goal, or NULL if it is any return from the function */
	unsigned int reg;
	const u8 *caller;	/* if not NULL, the reading continues here after a return */
};

/* The origin of each register's value, in terms of the registers at the start of the reading. */
struct registers {
	struct jf_origin of[JF_NO_REG];
};

static const struct jf_origin unknown = { JF_NO_REG };

static struct jf_origin plus(struct jf_origin origin, s32 offset)
{
	origin.offset += offset;
	return offset == (s8)offset ? origin : unknown;
}

/*
 * Apply @insn, which doesn't branch, to @regs.  Returns false for any instruction but the few that
 * compilers use in the code after a hook's list has changed.
 */
static bool apply(struct registers *regs, const struct insn *insn)
{
	const u8 opcode = insn->opcode.bytes[0], rex = insn->rex_prefix.bytes[0];
	const u8 modrm = insn->modrm.bytes[0], extension = X86_MODRM_REG(modrm);
	const unsigned int reg = extension | (X86_REX_R(rex) ? 8 : 0);
	const unsigned int high = X86_REX_B(rex) ? 8 : 0, rm = X86_MODRM_RM(modrm) | high;
	const bool is_memory = X86_MODRM_MOD(modrm) != 3, is_wide = X86_REX_W(rex);
	struct jf_origin in_memory, *target = is_memory ? &in_memory : &regs->of[rm];

	switch (opcode) {
	case 0x89:	/* mov reg, r/m */
		*target = is_wide ? regs->of[reg] : unknown;
		return true;
	case 0x8b:	/* mov r/m, reg */
		regs->of[reg] = is_wide && !is_memory ? regs->of[rm] : unknown;
		return true;
	case 0x8d:	/* lea */
		regs->of[reg] = is_wide && X86_MODRM_MOD(modrm) && !insn->sib.nbytes ?
				plus(regs->of[rm], insn->displacement.value) : unknown;
		return true;
	case 0x81:
	case 0x83:	/* arithmetic with an immediate: extension 0 is add, and 7 is cmp */
		if (extension != 7)
			*target = is_wide && !is_memory && !extension ?
				  plus(*target, insn->immediate.value) : unknown;
		return true;
	case 0x80:	/* KASAN compares a byte of its shadow memory with an immediate */
		return extension == 7;
	case 0xff:	/* inc and dec */
		*target = unknown;
		return extension <= 1;
	/* add, or, and, sub, xor, a shift, and mov $immediate: each overwrites its r/m operand */
	case 0x01: case 0x09: case 0x21: case 0x29: case 0x31: case 0xc1: case 0xc7:
		*target = unknown;
		return true;
	case 0x03: case 0x0b: case 0x23: case 0x2b: case 0x33: case 0x63:
		regs->of[reg] = unknown;
		return true;
	case 0x58 ... 0x5f:	/* pop */
	case 0xb8 ... 0xbf:	/* mov $immediate, reg */
		regs->of[(opcode & 7) | high] = unknown;
		return true;
	case 0xc9:	/* leave */
		regs->of[JF_BP] = unknown;
		return true;
	case 0x39: case 0x3b: case 0x3c: case 0x84: case 0x85:	/* cmp and test */
		return true;
	case 0x90:
		return !high;
	case 0x0f:	/* 0xb6 is movzbl, and 0x1f is a long nop */
		if (insn->opcode.bytes[1] == 0xb6)
			regs->of[reg] = unknown;
		return insn->opcode.bytes[1] == 0xb6 || insn->opcode.bytes[1] == 0x1f;
	}
	return false;
}

static bool is_return(const u8 *at, const struct jf_op *op)
{
	return *at == RET_INSN_OPCODE ||
	       (op->flow == JF_JUMP && jf_returns_through(at + op->length + op->value));
}

/* Does @op, at @at, call the code just after it?  return_to_handler does so, like a retpoline. */
static bool is_inner_call(const struct jf_op *op)
{
	return op->flow == JF_CALL && op->value == INT3_INSN_SIZE;
}

/*
 * Read from @at to @goal, with no conditional branch taken, and return the wanted value's origin.
 */
static struct jf_origin find_origin(const u8 *at, const struct goal *goal)
{
	const u8 *caller = goal->caller;
	struct registers regs;
	struct insn insn;
	struct jf_op op;
	unsigned int i;

	for (i = 0; i < JF_NO_REG; i++)
		regs.of[i] = i == JF_SP ? unknown : (struct jf_origin){ i };

	for (i = 0; i < MAX_STEPS && at != goal->at; i++) {
		jf_decode(at, MAX_INSN_SIZE, &op);
		if (is_return(at, &op)) {
			if (!caller)
				return goal->at ? unknown : regs.of[goal->reg];
			at = caller;
			caller = NULL;
		} else if (op.flow == JF_JUMP || is_inner_call(&op)) {
			at += op.length + op.value;
		} else if (op.flow == JF_BRANCH ||
			   (op.flow == JF_NEXT && !jf_insn_decode(&insn, at, MAX_INSN_SIZE) &&
			    apply(&regs, &insn))) {
			at += op.length;
		} else {
			break;
		}
	}
	return at == goal->at ? regs.of[goal->reg] : unknown;
}

/* Decode the instruction at @at into @op.  Returns false if @at is past the end of @code. */
static bool read_op(const struct jf_return_code *code, const u8 *at, struct jf_op *op)
{
	if ((unsigned long)at - code->start >= code->size)
		return false;
	jf_decode(at, MAX_INSN_SIZE, op);
	return op->flow != JF_INVALID;
}

#define for_each_op(at, op, code) \
	for (at = (const u8 *)(code)->start; read_op(code, at, op); at += (op)->length)

/* Add a row for each instruction of @code that has an origin.  There must be at least one. */
static void add_rows(const struct jf_return_code *code, const struct goal *goal)
{
	bool has_rows = false;
	struct jf_op op;
	const u8 *at;

	for_each_op(at, &op, code) {
		const struct jf_return_row row = { (unsigned long)at, 0, 1,
						   { find_origin(at, goal) } };

		if (row.origins[0].reg == JF_NO_REG)
			continue;
		jf_add_return_row(&row);
		has_rows = true;
	}
	if (!has_rows)
		jf_cannot_read_return_code(code);
}

/*
 * return_to_handler has no branches, and doesn't change rbp.  Its inner call pushes a word at the
 * slot.  It overwrites that word with the address at which it continues, and returns.
 */
static void read_graph_trampoline(const struct jf_return_code *code)
{
	struct jf_return_row row = { .slot = -WORD };
	struct goal goal = {};
	struct jf_op op;
	const u8 *at;

	for_each_op(at, &op, code)
		if (!goal.at && is_inner_call(&op))
			goal.at = at + op.length + op.value;
	if (!goal.at || !read_op(code, goal.at, &op) || op.effect != JF_STORE || op.dst != JF_SP ||
	    op.value)
		goto unexpected;
	goal.reg = op.src;

	for_each_op(at, &op, code) {
		row.ip = (unsigned long)at;
		row.origins[0] = at > goal.at ? (struct jf_origin){ JF_SP } :
						find_origin(at, &goal);
		row.nr_origins = row.origins[0].reg != JF_NO_REG;
		jf_add_return_row(&row);
		if (at > goal.at) {
			if (is_return(at, &op) && !row.slot)
				return;
			break;
		}
		if (is_inner_call(&op))
			row.slot += WORD;
		else if (op.effect == JF_MOVE && op.dst == JF_SP && op.src == JF_SP)
			row.slot -= op.value;
		else if (op.flow == JF_JUMP || op.flow == JF_BRANCH || op.clobbers_sp ||
			 op.clobbers_bp || op.effect == JF_PUSH || op.effect == JF_POP ||
			 (op.effect && op.effect != JF_STORE &&
			  (op.dst == JF_SP || op.dst == JF_BP)))
			break;
	}
unexpected:
	jf_cannot_read_return_code(code);
}

/* If the instruction at @at stores a register in some task's "rethooks", return that register. */
static unsigned int register_linked_by(const u8 *at)
{
	struct insn insn;

	if (jf_insn_decode(&insn, at, MAX_INSN_SIZE) || insn.opcode.bytes[0] != 0x89 ||
	    insn.displacement.value != offsetof(struct task_struct, rethooks))
		return JF_NO_REG;
	return X86_MODRM_REG(insn.modrm.bytes[0]) | (X86_REX_R(insn.rex_prefix.bytes[0]) ? 8 : 0);
}

/*
 * rethook_hook() calls arch_rethook_prepare(), which saves the return address in a node and hooks
 * the return.  Only afterwards does rethook_hook() link that node into the task's list.
 */
static void read_rethook_hook(const struct jf_return_code *hook,
			      const struct jf_return_code *prepare)
{
	const u8 *at, *after_call = NULL;
	struct goal goal = {};
	struct jf_op op;

	for_each_op(at, &op, hook) {
		/* With call-depth tracking, a call goes to the padding before the function. */
		if (op.flow == JF_CALL &&
		    prepare->start - (unsigned long)(at + op.length + op.value) <= MAX_PADDING)
			after_call = at + op.length;
		else if (after_call && !goal.at && register_linked_by(at) != JF_NO_REG)
			goal = (struct goal){ at, register_linked_by(at) };
	}
	if (!goal.at) {
		jf_cannot_read_return_code(hook);
		return;
	}
	add_rows(hook, &goal);
	goal.caller = after_call;
	add_rows(prepare, &goal);
}

/*
 * arch_rethook_trampoline, ftrace_caller, ftrace_regs_caller and our gates have ORC data, but no
 * frame record that leads to the real return address.  For the frame-pointer unwinder, the analyser
 * derives their layouts, as it does for the copies of ftrace_caller that ftrace generates.
 */
static struct assembly {
	const struct jf_return_code *code;
	unsigned long entry;	/* the address from which the rows' offsets count */
	unsigned int nr_rows;
	struct jitframe_row rows[64];
} assemblies[(3 + JF_NR_GATES) * IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER)] __ro_after_init;

static unsigned int nr_assemblies __ro_after_init;

/* Derive the layout of @code, which may be NULL, as if it were called at the offset @entry. */
static void derive_assembly(const struct jf_return_code *code, u32 entry)
{
	struct jitframe_desc desc = { .code = JITFRAME_CODE_THEN_DATA };
	struct assembly *assembly = assemblies + nr_assemblies;
	struct jf_derived derived;

	if (!code || nr_assemblies == ARRAY_SIZE(assemblies))
		return;
	desc.start = code->start + entry;
	desc.size = code->size - entry;
	if (jf_derive(&derived, &desc, GFP_KERNEL) || jf_is_deferred(&derived) ||
	    derived.nr_rows > ARRAY_SIZE(assembly->rows) || !derived.rows[0].base) {
		jf_cannot_read_return_code(code);
	} else {
		*assembly = (struct assembly){ code, desc.start, derived.nr_rows };
		memcpy(assembly->rows, derived.rows, derived.nr_rows * sizeof(*derived.rows));
		nr_assemblies++;
	}
	kvfree(derived.memory);
}

/* If the layout at @addr in @code has been derived and is known, fill in @rule and return true. */
bool jf_find_assembly_rule(const struct jf_return_code *code, unsigned long addr,
			   struct jf_rule *rule)
{
	const struct assembly *assembly = assemblies;
	const struct jitframe_row *row;

	while (assembly < assemblies + nr_assemblies && assembly->code != code)
		assembly++;
	if (assembly == assemblies + nr_assemblies || addr < assembly->entry ||
	    !jf_has(JF_RETURN_HOOKS))
		return false;
	for (row = &assembly->rows[assembly->nr_rows - 1]; row->offset > addr - assembly->entry;)
		row--;
	*rule = (struct jf_rule){ .row = *row, .flags = JITFRAME_LISTED };
	if (code->role == JF_CALLS_TRACERS)
		rule->flags |= JITFRAME_AT_ENTRY;
	return row->base != JITFRAME_UNKNOWN;
}

/*
 * arch_rethook_trampoline first pushes its own address back into the slot.  From its second
 * instruction on, it is an ordinary function, and needs no row.
 */
static void read_rethook_trampoline(const struct jf_return_code *code)
{
	const struct jf_return_row row = { .ip = code->start, .slot = -WORD };
	struct jf_op op;

	if (!read_op(code, (const u8 *)code->start, &op) || op.effect != JF_PUSH) {
		jf_cannot_read_return_code(code);
		return;
	}
	jf_add_return_row(&row);
	derive_assembly(code, op.length);
}

/* The code that runs between a traced function's entry and the tracers that hook its return. */
static void read_tracer_callers(void)
{
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	const char *const gates[] = { jf_step_gate, jf_kprobe_gate, jf_text_gate, jf_start_gate };
	unsigned int i;

	derive_assembly(jf_need_return_code(JF_CALLS_TRACERS, "ftrace_caller",
					    "ftrace_caller_end"), 0);
	derive_assembly(jf_need_return_code(JF_CALLS_TRACERS, "ftrace_regs_caller",
					    "ftrace_regs_caller_end"), 0);
	for (i = 0; i < ARRAY_SIZE(gates); i++)
		derive_assembly(jf_add_return_code_at(JF_CALLS_TRACERS, (unsigned long)gates[i], 0),
				0);
#else
	/* ORC describes all of that code but its last instructions: see jf_skip_to_trampoline(). */
	jf_need_return_code(JF_CALLS_TRACERS, "ftrace_regs_caller_end", NULL);
#endif
}

void jf_read_return_code(void)
{
	const struct jf_return_code *code, *prepare;

	code = jf_need_return_code(JF_LINKS_RETHOOK, "rethook_hook", NULL);
	prepare = jf_need_return_code(JF_LINKS_RETHOOK, "arch_rethook_prepare", NULL);
	if (code && prepare)
		read_rethook_hook(code, prepare);
	code = jf_need_return_code(JF_RETHOOK_TRAMPOLINE, "arch_rethook_trampoline", NULL);
	if (code)
		read_rethook_trampoline(code);

	if (IS_ENABLED(CONFIG_FUNCTION_GRAPH_TRACER)) {
		code = jf_need_return_code(JF_GRAPH_TRAMPOLINE, "return_to_handler", NULL);
		if (code)
			read_graph_trampoline(code);
		code = jf_need_return_code(JF_POPS_GRAPH_HOOK, "ftrace_return_to_handler", NULL);
		if (code)
			add_rows(code, &(struct goal){ .reg = AX });
	}
	read_tracer_callers();
}
