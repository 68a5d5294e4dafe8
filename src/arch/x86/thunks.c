// SPDX-License-Identifier: GPL-2.0
/*
 * Unwind from an interrupt in a retpoline, a return thunk, or a thunk of the Indirect Target
 * Selection (ITS) mitigation.  Most thunks have no unwind data, because they are reached by both
 * calls and jumps.  But the thunk's remaining instructions and the interrupted registers determine
 * where the thunk is going, and with what stack pointer.  So we simulate the thunk to its end.
 */
#include <linux/uaccess.h>
#include <asm/cpufeature.h>
#include <asm/text-patching.h>

#include "decode.h"
#include "unexported.h"
#include "unwinder.h"

/*
 * The most instructions to simulate.  The longest thunk, call_depth_return_thunk, makes 16 calls.
 */
#define MAX_STEPS	32
#define WORD		sizeof(long)
#define REX_B		0x41
#define JNE_8		0x75

bool jf_has_its_thunks __ro_after_init;
/* For jf_text_gate: the size of the modules' area if it has no ITS thunks, and otherwise 0. */
unsigned long jf_plain_text_size __ro_after_init;
static struct {
	unsigned long start, size;
} common __ro_after_init, srso_alias __ro_after_init;

void jf_thunks_init(void)
{
	common.size = jf_thunk_section(&common.start);
	srso_alias.size = jf_srso_alias_section(&srso_alias.start);
#ifdef X86_FEATURE_INDIRECT_THUNK_ITS
	jf_has_its_thunks = boot_cpu_has(X86_FEATURE_INDIRECT_THUNK_ITS);
#endif
	jf_plain_text_size = jf_has_its_thunks ? 0 : MODULES_END - __START_KERNEL_map -
						     KERNEL_IMAGE_SIZE;
}

/* If @code is "jmp *reg", return the register's number.  Otherwise return JF_NO_REG. */
static unsigned int jump_register(const u8 *code)
{
	bool high = *code == REX_B;

	code += high;
	return code[0] == 0xff && (code[1] & ~7) == 0xe0 ? high * 8 + (code[1] & 7) : JF_NO_REG;
}

/*
 * Copy up to @room bytes from @ip to @code, but stop at the end of the page, since the next page
 * may be unmapped.  Returns the number of bytes copied, which is 0 after a fault.
 */
static u32 read_code(u8 *code, unsigned long ip, u32 room)
{
	room = min_t(u32, room, PAGE_SIZE - offset_in_page(ip));
	return copy_from_kernel_nofault(code, (void *)ip, room) ? 0 : room;
}

/*
 * Return true if @addr is at the start of an ITS thunk that the kernel allocated at run time.  The
 * kernel puts those in pages of their own in the modules' area and has no list that we can search,
 * so recognise the code: "jmp *reg; int3".  With FineIBT's paranoid mode, a "jne" to a trap comes
 * first.
 */
bool jf_is_its_thunk(unsigned long addr)
{
	u8 code[6] = {}, *jump = code;

	if (!jf_has_its_thunks || addr < MODULES_VADDR || addr >= MODULES_END ||
	    !read_code(code, addr, sizeof(code)))
		return false;
	if (code[0] == JNE_8 && (s8)code[1] == -3)
		jump += 2;
	return jump_register(jump) != JF_NO_REG && jump[2 + (*jump == REX_B)] == INT3_INSN_OPCODE;
}

bool jf_in_thunk(unsigned long ip)
{
	return ip - common.start < common.size || ip - srso_alias.start < srso_alias.size ||
	       jf_is_its_thunk(ip);
}

/* The thunk jumps to the address in register @reg, with stack pointer @sp: move @frame there. */
static enum jf_thunk jump(struct jitframe_frame *frame, unsigned int reg, unsigned long sp)
{
	if (reg == JF_NO_REG || reg == JF_SP)
		return JF_NO_THUNK;
	frame->ip = jf_read_register(frame->regs, reg);
	frame->sp = sp;
	return JF_THUNK_JUMPS;
}

/*
 * @frame was interrupted in a thunk, and @frame->regs is set.  Simulate the thunk up to its final
 * jump or return, and update @frame as enum jf_thunk describes.  Returns JF_NO_THUNK, with @frame
 * unchanged, if the code can't be followed.
 */
enum jf_thunk jf_follow_thunk(struct jitframe_frame *frame)
{
	unsigned long ip = frame->ip, sp = frame->sp, stored_at = 0;
	unsigned int steps, stored = JF_NO_REG;
	u8 code[MAX_INSN_SIZE];
	struct jf_op op;

	for (steps = 0; steps < MAX_STEPS; steps++) {
		u32 room = read_code(code, ip, sizeof(code));

		if (!room)
			break;
		jf_memo_decode(&jf_memo, code, room, &op);
		ip += op.length;

		if (op.flow == JF_LEAVES) {
			if (*code != RET_INSN_OPCODE)
				return jump(frame, jump_register(code), sp);
			/* A retpoline jumps by returning to a register that it has stored. */
			if (sp == stored_at)
				return jump(frame, stored, sp + WORD);
			if (sp < frame->sp)
				break;
			frame->sp = sp;
			return JF_THUNK_RETURNS;
		} else if (op.flow == JF_JUMP || op.flow == JF_CALL) {
			ip += op.value;
			sp -= op.flow == JF_CALL ? WORD : 0;
		} else if (op.effect == JF_STORE && op.dst == JF_SP && !op.value) {
			stored = op.src;
			stored_at = sp;
		} else if (op.effect == JF_MOVE && op.dst == JF_SP && op.src == JF_SP) {
			sp += op.value;
		} else if (op.effect || (op.flow && op.flow != JF_BRANCH)) {
			/*
			 * Give up at any other instruction that matters.  A conditional branch
			 * doesn't: in a thunk it leads to a trap, or by a longer way to the same
			 * end, so we treat it as not taken.
			 */
			break;
		}
	}
	return JF_NO_THUNK;
}
