// SPDX-License-Identifier: GPL-2.0
/*
 * The shadow stack.  It grows when a branch has left its own next address in x30, and shrinks when
 * a return has come to such an address.  It knows nothing of frames or layouts.
 */
#include <linux/module.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#include "oracle.h"

#define INSN		AARCH64_INSN_SIZE

IMPORT(__module_address);
IMPORT(arch_stack_walk);
IMPORT(kallsyms_lookup_size_offset);

static unsigned long text_start, text_end, graph_hook;

int jfo_shadow_init(void)
{
	text_start = (unsigned long)lookup("_stext");
	text_end = (unsigned long)lookup("_end");
	graph_hook = (unsigned long)lookup("return_to_handler");
	return text_start && text_end && BIND(__module_address) && BIND(arch_stack_walk) &&
	       BIND(kallsyms_lookup_size_offset) ? 0 : -ENOENT;
}

/* The first CPU's idle task still has frames of the code that was freed after the boot. */
bool jfo_is_generated(unsigned long ip)
{
	return (ip < text_start || ip >= text_end) && !CALL(__module_address)(ip);
}

bool jfo_in_thunk(unsigned long ip)
{
	return false;
}

/* A hook changes x30, but the function returns to the same place in the end. */
unsigned long jfo_frame_ip(const struct jfo_frame *frame, unsigned long pc)
{
	return frame->ip;
}

static void push(struct jfo_shadow *shadow, unsigned long ip, unsigned long fp)
{
	if (shadow->depth == JFO_MAX_DEPTH)
		shadow->overflowed = true;
	else
		shadow->frames[shadow->depth++] = (struct jfo_frame){ JFO_CALL, fp, ip };
}

/* Does the instruction copy a register other than sp into @result?  It has two spellings. */
static bool copies_into(u32 instruction, unsigned int result)
{
	return (instruction & 0xffe0ffff) == (0xaa0003e0 | result) ||
	       ((instruction & 0xfffffc1f) == (0x91000000 | result) && ~instruction & 0x3e0);
}

/* mov x9, x30 */
static bool is_before_site(unsigned long ip)
{
	u32 instruction;

	return !get_kernel_nofault(instruction, (u32 *)ip) &&
	       (instruction == 0xaa1e03e9 || instruction == 0x910003c9);
}

/* Does @ip follow a direct call of the function that holds @pc? */
static bool returns_from(unsigned long ip, unsigned long pc)
{
	unsigned long size, offset;
	u32 call;

	return !get_kernel_nofault(call, (u32 *)(ip - INSN)) && call >> 26 == 0x25 &&
	       CALL(kallsyms_lookup_size_offset)(pc, &size, &offset) &&
	       ip - INSN + sign_extend64(call, 25) * INSN == pc - offset;
}

/* The kernel's trace, with whatever jitframe adds. */
static struct {
	unsigned long frames[JFO_MAX_DEPTH], *next, *end;
	bool is_good;
} mended;

static bool push_compiled(void *shadow, unsigned long ip)
{
	if (mended.next != mended.end && *mended.next != ip &&
	    returns_from(*mended.next, mended.next[-1]))
		push(shadow, *mended.next++, 0);
	push(shadow, ip, 0);
	mended.is_good = mended.next != mended.end && *mended.next++ == ip && !jfo_is_generated(ip);
	return mended.is_good;
}

/*
 * The frames that are there already come from the stock unwinder, which nobody can redirect, and
 * must be compiled code.  At an interrupt among them it may lose a caller.  jitframe's word for
 * that one counts only if it follows a call of the interrupted function.
 */
bool jfo_shadow_start(struct jfo_shadow *shadow, struct pt_regs *regs)
{
	unsigned int i;

	*shadow = (struct jfo_shadow){ .last_ip = regs->pc, .last_sp = regs->sp };
	mended.end = mended.frames + stack_trace_save(mended.frames, JFO_MAX_DEPTH, 0);
	for (mended.next = mended.frames; mended.next != mended.end && *mended.next != regs->pc;)
		mended.next++;
	CALL(arch_stack_walk)(push_compiled, shadow, current, regs);
	if (!mended.is_good)
		return false;
	for (i = 0; i < shadow->depth / 2; i++)
		swap(shadow->frames[i], shadow->frames[shadow->depth - 1 - i]);
	/* The first was the pc. */
	return --shadow->depth;
}

static bool is_return(u32 instruction)
{
	return (instruction & 0xfffff01f) == 0xd65f0000 || (instruction & ~0x400) == 0xd65f0bff;
}

/* A function that a tracing site's callee replaced never returns to the frames in between. */
static void return_to(struct jfo_shadow *shadow, unsigned long pc)
{
	unsigned int depth = shadow->depth;

	while (depth && shadow->frames[depth - 1].ip != pc)
		depth--;
	if (depth)
		shadow->depth = depth - 1;
}

/* "mov x29, xN" has gone back to an older frame, and so ended all calls from there on. */
static void take_over_frame(struct jfo_shadow *shadow, unsigned long fp)
{
	while (jfo_on_same_stack(shadow->frames[shadow->depth - 1].slot, fp) &&
	       shadow->frames[shadow->depth - 1].slot <= fp)
		shadow->depth--;
}

/* The next instruction returns elsewhere than to the site that called: that call is over now. */
static bool abandons_site(const struct jfo_frame *top, const struct pt_regs *regs)
{
	const u32 next = jfo_instruction_at(regs->pc);
	const unsigned int reg = next >> 5 & 31;

	return is_return(next) && reg < 30 && regs->regs[reg] != top->ip &&
	       regs->regs[30] != regs->pc + INSN && is_before_site(top->ip - 2 * INSN) &&
	       regs->regs[29] == top->slot;
}

/* One instruction has run, and left @regs. */
void jfo_shadow_step(struct jfo_shadow *shadow, const struct pt_regs *regs)
{
	const unsigned long next = shadow->last_ip + INSN;
	const u32 last = jfo_instruction_at(shadow->last_ip);

	if (regs->pc != next && regs->regs[30] == next)
		push(shadow, next, regs->regs[29]);
	else if (is_return(last))
		return_to(shadow, regs->pc);
	else if (copies_into(last, 29))
		take_over_frame(shadow, regs->regs[29]);

	if (abandons_site(&shadow->frames[shadow->depth - 1], regs))
		shadow->depth--;
	shadow->last_ip = regs->pc;
	shadow->last_sp = regs->sp;
}

bool jfo_is_under_bad_code(const struct jfo_shadow *shadow)
{
	return shadow->last_ip == graph_hook;
}

/* The kernel's own walk is no good before "add x29, sp, #n" has followed the push of a record. */
bool jfo_is_callee_ready(const struct jfo_frame *frame, const struct pt_regs *regs)
{
	const unsigned long *record = (const unsigned long *)regs->regs[29];

	return (jfo_instruction_at(regs->pc - INSN) & 0xffc003ff) == 0x910003fd &&
	       jfo_is_generated(frame->ip) && READ_ONCE_NOCHECK(record[0]) == frame->slot &&
	       ptrauth_strip_kernel_insn_pac(READ_ONCE_NOCHECK(record[1])) == frame->ip;
}
