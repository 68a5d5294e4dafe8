// SPDX-License-Identifier: GPL-2.0
/*
 * The oracle's shadow stack on x86-64: the list of the calls that the single-stepped CPU has made
 * and not yet returned from.  An entry is pushed when an instruction turns out to have been a call,
 * and popped when rsp has risen above the slot of its return address.  No unwind data is used for
 * that, so the result is independent of the unwinder under test.  oracle.h documents the jfo_*()
 * functions.
 */
#include <linux/sched/task_stack.h>
#include <linux/ftrace.h>
#include <asm/unwind.h>

#include "oracle.h"

IMPORT(__module_address);
IMPORT(__is_insn_slot_addr);
IMPORT(kallsyms_lookup_size_offset);

static struct kprobe_insn_cache *slots, *buffers;
static unsigned long graph_hook, kretprobe_hook, regs_call, template_size;
static unsigned long graph_hook_size, kretprobe_hook_size;
static unsigned long first_thunk, alias_thunk;
static char name[KSYM_SYMBOL_LEN];

int jfo_shadow_init(void)
{
	slots = lookup("kprobe_insn_slots");
	buffers = lookup("kprobe_optinsn_slots");
	graph_hook = (unsigned long)lookup("return_to_handler");
	kretprobe_hook = (unsigned long)lookup("arch_rethook_trampoline");
	regs_call = (unsigned long)lookup("ftrace_regs_call");
	first_thunk = (unsigned long)lookup("__x86_indirect_thunk_rax");
	alias_thunk = (unsigned long)lookup("srso_alias_safe_ret");
	template_size = lookup("optprobe_template_end") - lookup("optprobe_template_entry");
	if (!slots || !buffers || !BIND(kallsyms_lookup_size_offset))
		return -ENOENT;
	CALL(kallsyms_lookup_size_offset)(graph_hook, &graph_hook_size, NULL);
	CALL(kallsyms_lookup_size_offset)(kretprobe_hook, &kretprobe_hook_size, NULL);
	return BIND(__module_address) && BIND(__is_insn_slot_addr) ? 0 : -ENOENT;
}

static bool is_compiled(unsigned long ip)
{
	return (ip >= __START_KERNEL_map && ip < MODULES_VADDR) || CALL(__module_address)(ip);
}

/*
 * Is @ip in one of the thunks that the kernel generates against Indirect Target Selection (ITS)?
 * With that mitigation on, all other generated code jumps through a thunk, so any "jmp *%reg"
 * outside compiled code must be in one.
 */
static bool in_its_page(unsigned long ip)
{
#ifdef X86_FEATURE_INDIRECT_THUNK_ITS
	if (boot_cpu_has(X86_FEATURE_INDIRECT_THUNK_ITS) && !is_compiled(ip)) {
		const u8 *code = (u8 *)ip + (*(u8 *)ip == 0x41);

		return code[0] == 0xff && code[1] >> 3 == 0x1c;
	}
#endif
	return false;
}

bool jfo_is_generated(unsigned long ip)
{
	return !is_compiled(ip) && !in_its_page(ip);
}

static bool is_named_like_a_thunk(unsigned long ip)
{
	sprint_symbol_no_offset(name, ip);
	return strstr(name, "_thunk") || strstarts(name, "srso_");
}

bool jfo_in_thunk(unsigned long ip)
{
	return in_its_page(ip) ||
	       ((ip - first_thunk < 2 * PAGE_SIZE || ip - alias_thunk < SMP_CACHE_BYTES) &&
		is_named_like_a_thunk(ip));
}

/*
 * Is @ip the first byte of a BPF trampoline?  If another BPF symbol ends just where the trampoline
 * starts, sprint_symbol() may give that symbol's name for @ip, as in bpf_dispatcher_xdp+0x1000.  So
 * look up the trampoline's second byte.
 */
static bool starts_bpf_trampoline(unsigned long ip)
{
	if (!jfo_is_generated(ip))
		return false;
	sprint_symbol(name, ip + 1);
	return strstarts(name, "bpf_trampoline_") && strstr(name, "+0x1/");
}

static bool in_detour(unsigned long ip)
{
	return jfo_is_generated(ip) &&
	       (CALL(__is_insn_slot_addr)(slots, ip) || CALL(__is_insn_slot_addr)(buffers, ip));
}

static unsigned long word_at(unsigned long addr)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)addr);
}

bool jfo_is_return_hook(unsigned long ip)
{
	return ip == graph_hook || ip == kretprobe_hook;
}

static bool in_hook_trampoline(unsigned long ip)
{
	return ip - graph_hook < graph_hook_size || ip - kretprobe_hook < kretprobe_hook_size;
}

/*
 * A tracer or a retpoline may have overwritten the return address since the call, so a trace should
 * normally show the word that is on the stack now.  But once that word has been a return hook, the
 * trace should show the original address, whatever the hook's trampoline does with the word.
 */
unsigned long jfo_frame_ip(const struct jfo_frame *frame, unsigned long pc)
{
	unsigned long now = word_at(frame->slot);

	if (frame->kind == JFO_KPROBE && pc - frame->copy < 2 * MAX_INSN_SIZE)
		return frame->ip + (pc - frame->copy);
	if (frame->kind != JFO_CALL || frame->is_hooked)
		return frame->ip;
	/* A call inside a retpoline is never returned from, so it must not appear as a frame. */
	return jfo_in_thunk(now) ? 0 : now;
}

static void push(struct jfo_shadow *shadow, struct jfo_frame frame)
{
	if (shadow->depth == JFO_MAX_DEPTH)
		shadow->overflowed = true;
	else
		shadow->frames[shadow->depth++] = frame;
}

static unsigned long slot_of(const struct unwind_state *state)
{
	if (state->regs)
		return (unsigned long)&state->regs->ip;
#ifdef CONFIG_UNWINDER_ORC
	return state->sp - sizeof(long);
#else
	return (unsigned long)(state->bp + 1);
#endif
}

/*
 * Initialise @shadow at the first step.  The calls that were made before stepping began weren't
 * observed, so they are taken from the kernel's unwinder.  Returns false if that walk fails or
 * passes through generated code, where the unwinder is what is being tested.
 */
bool jfo_shadow_start(struct jfo_shadow *shadow, struct pt_regs *regs)
{
	struct unwind_state state;
	unsigned long ip;
	unsigned int i;

	shadow->depth = 0;
	shadow->overflowed = false;
	shadow->from_generated = false;
	shadow->last_ip = regs->ip;
	shadow->last_sp = regs->sp;
	for (unwind_start(&state, current, regs, NULL); (ip = unwind_get_return_address(&state));
	     unwind_next_frame(&state)) {
		if (jfo_is_generated(ip))
			return false;
		push(shadow, (struct jfo_frame){ JFO_CALL, slot_of(&state), ip });
	}
	for (i = 0; i < shadow->depth / 2; i++)
		swap(shadow->frames[i], shadow->frames[shadow->depth - 1 - i]);
	return !unwind_error(&state);
}

static bool on_task_stack(unsigned long addr)
{
	return addr - (unsigned long)task_stack_page(current) < THREAD_SIZE;
}

/*
 * Could the instruction at @code have been a call when it ran?  An int3, a jmp or a nop counts too,
 * because the kernel may have been patching the instruction to or from a call at the time.
 */
static bool may_call(const u8 *code)
{
	while (*code == 0x2e || (*code & 0xf0) == 0x40)
		code++;
	return code[0] == 0xe8 || (code[0] == 0xff && (code[1] & 0x38) == 0x10) ||
	       code[0] == 0xcc || code[0] == 0xe9 || (code[0] == 0x0f && code[1] == 0x1f);
}

static bool made_call(const struct jfo_shadow *shadow, const struct pt_regs *regs)
{
	const u8 *last = (const u8 *)shadow->last_ip;
	unsigned long back;

	if (regs->sp >= shadow->last_sp || shadow->last_sp - regs->sp > 2 * sizeof(long))
		return false;
	back = word_at(shadow->last_sp - sizeof(long));
	/*
	 * To keep the CPU's return predictor balanced, return_to_handler and ftrace_regs_caller
	 * call past an int3 within themselves.  Nothing ever returns to that int3.
	 */
	if (regs->ip == back + 1 && *(u8 *)back == 0xcc && !jfo_in_thunk(back))
		return false;
	if (may_call(last) && back - shadow->last_ip - 2 < 8)
		return true;

	/*
	 * After an int3 handler returns, one more instruction runs before the next single-step
	 * trap.  Recognise that it was a call by the direct call to regs->ip just before the
	 * address on the stack.
	 */
	return *last == 0xcc && !jfo_is_generated(back) && ((u8 *)back)[-5] == 0xe8 &&
	       back + ((s32 *)back)[-1] == regs->ip;
}

static bool is_over(const struct jfo_frame *frame, const struct pt_regs *regs)
{
	if (frame->kind == JFO_KPROBE)
		return !in_detour(regs->ip);
	if (frame->kind == JFO_JUMP && jfo_in_thunk(regs->ip))
		return true;
	if (frame->is_hooked && in_hook_trampoline(regs->ip) &&
	    frame->slot + sizeof(long) >= regs->sp)
		return false;
	return on_task_stack(frame->slot) == on_task_stack(regs->sp) && frame->slot < regs->sp;
}

/*
 * When a BPF trampoline in jmp mode shares its ftrace site with another tracer, the site calls
 * ftrace, which enters the trampoline by overwriting its own return address.  If the innermost call
 * has just been changed in that way, treat the site as having jumped to the trampoline.
 */
static void note_redirection(struct jfo_shadow *shadow)
{
	struct jfo_frame *top = &shadow->frames[shadow->depth - 1];
	const unsigned long slot = top->slot, now = word_at(slot);

	if (top->kind != JFO_CALL || top->is_hooked || now == top->ip || jfo_in_thunk(top->ip) ||
	    !starts_bpf_trampoline(now))
		return;
	*top = (struct jfo_frame){ JFO_JUMP, slot + sizeof(long), top->ip - MCOUNT_INSN_SIZE + 1 };
	push(shadow, (struct jfo_frame){ JFO_CALL, slot, now });
}

/* Update @shadow after one instruction has run.  @regs are the registers after that instruction. */
void jfo_shadow_step(struct jfo_shadow *shadow, const struct pt_regs *regs)
{
	const unsigned long slot = shadow->last_sp - sizeof(long), last = shadow->last_ip;
	bool called = made_call(shadow, regs);
	bool left_slot = *(u8 *)last == 0xcc && in_detour(last);
	const unsigned long site = *(u8 *)last == 0xe9 ? last : 0;
	struct jfo_frame *frame;

	while ((!called || left_slot) && shadow->depth &&
	       is_over(&shadow->frames[shadow->depth - 1], regs))
		shadow->depth--;
	note_redirection(shadow);

	if (called) {
		push(shadow, (struct jfo_frame){ JFO_CALL, slot, word_at(slot) });
	} else if (in_detour(regs->ip) && shadow->frames[shadow->depth - 1].kind != JFO_KPROBE) {
		unsigned long copy = regs->ip;

		if (CALL(__is_insn_slot_addr)(buffers, regs->ip))
			copy += template_size;
		push(shadow, (struct jfo_frame){ JFO_KPROBE, shadow->last_sp, last + 1, copy });
	} else if (site && starts_bpf_trampoline(regs->ip)) {
		push(shadow, (struct jfo_frame){ JFO_JUMP, regs->sp, site + 1 });
	}

	for (frame = shadow->frames; frame < shadow->frames + shadow->depth; frame++)
		frame->is_hooked |= frame->kind == JFO_CALL &&
				    jfo_is_return_hook(word_at(frame->slot));
	if (!jfo_in_thunk(regs->ip))
		shadow->from_generated = jfo_is_generated(regs->ip);
	shadow->last_ip = regs->ip;
	shadow->last_sp = regs->sp;
}

bool jfo_is_under_bad_code(const struct jfo_shadow *shadow)
{
	unsigned int i;

	for (i = 0; IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && i < shadow->depth; i++)
		if (shadow->frames[i].ip == regs_call + MCOUNT_INSN_SIZE)
			return true;
	return false;
}

/*
 * With ORC, the kernel can unwind the callee from its first instruction.  With frame pointers it
 * can only once "push %rbp; mov %rsp, %rbp" has run, so wait for the instruction after those.
 */
bool jfo_is_callee_ready(const struct jfo_frame *frame, const struct pt_regs *regs)
{
	if (frame->kind != JFO_CALL || !jfo_is_generated(frame->ip))
		return false;
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER))
		return regs->bp == regs->sp && regs->sp + sizeof(long) == frame->slot &&
		       !memcmp((u8 *)regs->ip - 3, "\x48\x89\xe5", 3);
	return regs->sp == frame->slot && !is_named_like_a_thunk(regs->ip);
}
