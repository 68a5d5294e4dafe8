// SPDX-License-Identifier: GPL-2.0
/*
 * The oracle's shadow stack on arm64: the list of the calls that the single-stepped CPU has made
 * and not yet returned from.  An entry is pushed when a branch has left the address of its next
 * instruction in x30, and popped when a return arrives at such an address.  No unwind data is used
 * for that, so the result is independent of the unwinder under test.  oracle.h documents the
 * jfo_*() functions.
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

/*
 * All of vmlinux up to _end counts as compiled code, including the freed init text, because the
 * stack of the boot CPU's idle task still has return addresses in there.
 */
bool jfo_is_generated(unsigned long ip)
{
	return (ip < text_start || ip >= text_end) && !CALL(__module_address)(ip);
}

bool jfo_in_thunk(unsigned long ip)
{
	return false;
}

/*
 * A return hook replaces the return address, but the unwinder undoes that, so a trace should always
 * show the address that the call left in x30.
 */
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

/*
 * Is @instruction a move from a register other than sp into the register numbered @result?  A move
 * can be encoded as "orr xD, xzr, xN" or as "add xD, xN, #0".
 */
static bool copies_into(u32 instruction, unsigned int result)
{
	return (instruction & 0xffe0ffff) == (0xaa0003e0 | result) ||
	       ((instruction & 0xfffffc1f) == (0x91000000 | result) && ~instruction & 0x3e0);
}

/* Is the instruction at @ip "mov x9, x30", which comes just before the call at an ftrace site? */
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

/*
 * The result of stack_trace_save(), which includes the callers that jitframe adds.  push_compiled()
 * goes through it in step with the stock unwinder's frames.
 */
static struct {
	unsigned long frames[JFO_MAX_DEPTH], *next, *end;
	bool is_good;
} fixed;

static bool push_compiled(void *shadow, unsigned long ip)
{
	if (fixed.next != fixed.end && *fixed.next != ip &&
	    returns_from(*fixed.next, fixed.next[-1]))
		push(shadow, *fixed.next++, 0);
	push(shadow, ip, 0);
	fixed.is_good = fixed.next != fixed.end && *fixed.next++ == ip && !jfo_is_generated(ip);
	return fixed.is_good;
}

/*
 * Initialise @shadow at the first step.  The calls that were made before stepping began weren't
 * observed, so they are taken from arch_stack_walk(), which jitframe can't redirect.  Returns false
 * if any is in generated code.
 *
 * Where that walk crosses an interrupt, it may lose the caller of the interrupted function.  The
 * frame that jitframe adds there is accepted only if it follows a direct call of the interrupted
 * function.
 */
bool jfo_shadow_start(struct jfo_shadow *shadow, struct pt_regs *regs)
{
	unsigned int i;

	*shadow = (struct jfo_shadow){ .last_ip = regs->pc, .last_sp = regs->sp };
	fixed.end = fixed.frames + stack_trace_save(fixed.frames, JFO_MAX_DEPTH, 0);
	for (fixed.next = fixed.frames; fixed.next != fixed.end && *fixed.next != regs->pc;)
		fixed.next++;
	CALL(arch_stack_walk)(push_compiled, shadow, current, regs);
	if (!fixed.is_good)
		return false;
	for (i = 0; i < shadow->depth / 2; i++)
		swap(shadow->frames[i], shadow->frames[shadow->depth - 1 - i]);
	/* The innermost entry is regs->pc itself and not a call, so drop it. */
	return --shadow->depth;
}

static bool is_return(u32 instruction)
{
	return (instruction & 0xfffff01f) == 0xd65f0000 || (instruction & ~0x400) == 0xd65f0bff;
}

/*
 * The CPU has returned to @pc.  Pop the entry with that return address, and any entries above it.
 * There can be such entries when a trampoline skips the traced function, and returns straight to
 * that function's caller.
 */
static void return_to(struct jfo_shadow *shadow, unsigned long pc)
{
	unsigned int depth = shadow->depth;

	while (depth && shadow->frames[depth - 1].ip != pc)
		depth--;
	if (depth)
		shadow->depth = depth - 1;
}

/*
 * "mov x29, xN" has set the frame pointer to @fp, an older frame, as when a BPF exception is
 * thrown.  Pop the calls that were made from that frame or from newer frames; they will never
 * return.
 */
static void take_over_frame(struct jfo_shadow *shadow, unsigned long fp)
{
	while (jfo_on_same_stack(shadow->frames[shadow->depth - 1].slot, fp) &&
	       shadow->frames[shadow->depth - 1].slot <= fp)
		shadow->depth--;
}

/*
 * @top is the innermost call.  Return true if an ftrace site made that call, and the trampoline's
 * next instruction is a return to some other address.  The call from the site then counts as over
 * already, and must not appear in a trace.
 */
static bool abandons_site(const struct jfo_frame *top, const struct pt_regs *regs)
{
	const u32 next = jfo_instruction_at(regs->pc);
	const unsigned int reg = next >> 5 & 31;

	return is_return(next) && reg < 30 && regs->regs[reg] != top->ip &&
	       regs->regs[30] != regs->pc + INSN && is_before_site(top->ip - 2 * INSN) &&
	       regs->regs[29] == top->slot;
}

/* Update @shadow after one instruction has run.  @regs are the registers after that instruction. */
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
	shadow->frames[shadow->depth - 1].is_hooked |= jfo_is_return_hook(regs->pc);
	shadow->last_ip = regs->pc;
	shadow->last_sp = regs->sp;
}

bool jfo_is_under_bad_code(const struct jfo_shadow *shadow)
{
	return false;
}

/* A kretprobe's trampoline is a breakpoint, which can't be stepped. */
bool jfo_is_return_hook(unsigned long ip)
{
	return ip == graph_hook;
}

/*
 * The kernel can unwind the callee only once the callee has pushed a frame record and pointed x29
 * at it.  So wait for the instruction after "add x29, sp, #n".
 */
bool jfo_is_callee_ready(const struct jfo_frame *frame, const struct pt_regs *regs)
{
	const unsigned long *record = (const unsigned long *)regs->regs[29];

	/* At the first instruction of a module, the address before is not mapped. */
	return !PAGE_ALIGNED(regs->pc) &&
	       (jfo_instruction_at(regs->pc - INSN) & 0xffc003ff) == 0x910003fd &&
	       jfo_is_generated(frame->ip) && READ_ONCE_NOCHECK(record[0]) == frame->slot &&
	       ptrauth_strip_kernel_insn_pac(READ_ONCE_NOCHECK(record[1])) == frame->ip;
}
