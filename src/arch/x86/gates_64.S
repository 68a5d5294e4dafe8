/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The gates: our own trampolines, for the functions that every stack trace passes.
 * While we are a site's only user, ftrace makes it call the gate directly.
 *
 * Most calls are none of our business, and return after a few instructions that touch
 * only r10, r11 and the flags, which are free at a function's entry.  gates.c defines the
 * jf_asm_* constants, and does the same work when a site is shared.
 */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/frame.h>
#include <asm/nospec-branch.h>
#include <asm/page_types.h>

/* With call-depth tracking, a function that ftrace calls must account for that call itself. */
.macro GATE name
SYM_FUNC_START(\name\()_counted)
	ANNOTATE_NOENDBR
#ifdef X86_FEATURE_CALL_DEPTH
	CALL_DEPTH_ACCOUNT
#endif
	/* Some kernels take an odd address to mean a jump to the byte before. */
	.balign	2, 0x90
SYM_INNER_LABEL(\name, SYM_L_GLOBAL)
	ANNOTATE_NOENDBR
.endm

.macro END_GATE name
SYM_FUNC_END(\name\()_counted)
.endm

/* As jf_registry_may_hold(), for the page number in r11.  Only its low bits count. */
.macro JUMP_IF_PAGE_MAY_HOLD_REGION label
	and	$jf_asm_page_mask, %r11
	cmpl	$0, jf_registry_page_counts(, %r11, 4)
	jne	\label
.endm

/* As jf_needs_lookup(), but it also jumps for any ip below vmlinux. */
.macro JUMP_IF_NEEDS_LOOKUP state, label
	/* This is ip's offset from vmlinux.  A hint, a rethook or a pt_regs makes it huge. */
	mov	$__START_KERNEL_map, %r11
	xor	jf_asm_state_ip(\state), %r11
	or	jf_asm_state_regs(\state), %r11
	or	jf_asm_state_hint_and_rethook(\state), %r11
	cmp	$KERNEL_IMAGE_SIZE, %r11
	jb	.Lplain_\@
	shr	$PAGE_SHIFT, %r11
	cmp	$(-__START_KERNEL_map >> PAGE_SHIFT), %r11
	jae	\label
	JUMP_IF_PAGE_MAY_HOLD_REGION \label
.Lplain_\@:
.endm

/* If there is a @first, that register is passed as the first argument. */
.macro CALL_KEEPING_FOUR_ARGUMENTS function, first
	FRAME_BEGIN
	.irp	reg, rdi, rsi, rdx, rcx
	push	%\reg
	.endr
	.ifnb	\first
	mov	\first, %rdi
	.endif
	call	\function
	.irp	reg, rcx, rdx, rsi, rdi
	pop	%\reg
	.endr
	FRAME_END
.endm

	.text

/*
 * To skip its function, a gate returns to the label.  No other tracer is there to miss that.
 * An unwinder looks up the byte before the label, which is the nop.
 */
SYM_FUNC_START_LOCAL(jf_return_0)
	ANNOTATE_NOENDBR
	nop
.Lreturn_0:
	ANNOTATE_NOENDBR
	xor	%eax, %eax
	RET
SYM_FUNC_END(jf_return_0)

/* A gate returns to this label to run jf_accept_as_text() in place of its function. */
SYM_FUNC_START_LOCAL(jf_go_accept_as_text)
	ANNOTATE_NOENDBR
	nop
.Laccept_as_text:
	ANNOTATE_NOENDBR
	jmp	jf_accept_as_text
SYM_FUNC_END(jf_go_accept_as_text)

/* At unwind_next_frame(state). */
GATE jf_step_gate
	JUMP_IF_NEEDS_LOOKUP %rdi, 1f
	RET
1:	FRAME_BEGIN
	push	%rdi
	call	jf_unwinder_prepare
	pop	%rdi
	FRAME_END
	RET
END_GATE jf_step_gate

/* At kprobe_ftrace_handler(ip, parent_ip, ops, regs). */
GATE jf_kprobe_gate
	mov	$jf_kprobe, %r11
	cmp	jf_asm_kprobe_addr(%r11), %rdi
	jne	2f
	/* Its list is empty unless somebody else has, or has had, a kprobe there too. */
	add	$jf_asm_kprobe_list, %r11
	cmp	%r11, (%r11)
	jne	3f
	mov	jf_asm_regs_di(%rcx), %r10
	JUMP_IF_NEEDS_LOOKUP %r10, 3f
	/* Skip kprobe_ftrace_handler(), which would set current_kprobe. */
1:	movq	$.Lreturn_0, (%rsp)
2:	RET
3:	CALL_KEEPING_FOUR_ARGUMENTS jf_kprobe_handle, %rcx
	test	%al, %al
	jnz	1b
	RET
END_GATE jf_kprobe_gate

/* At __kernel_text_address(addr). */
GATE jf_text_gate
	lea	-(__START_KERNEL_map + KERNEL_IMAGE_SIZE)(%rdi), %r11
	cmp	$-KERNEL_IMAGE_SIZE, %r11
	jb	1f
	RET
1:	test	%rdi, %rdi
	jns	3f
	shr	$PAGE_SHIFT, %r11
	JUMP_IF_PAGE_MAY_HOLD_REGION 2f
	cmpb	$0, jf_has_its_thunks(%rip)
	jne	2f
	RET
2:	FRAME_BEGIN
	push	%rdi
	call	jf_is_our_text
	pop	%rdi
	FRAME_END
	test	%al, %al
	jz	4f
	movq	$.Laccept_as_text, (%rsp)
	RET
	/* Most traces end at a user address, and the kernel would search all its lists for it. */
3:	testl	$jf_asm_feature_text, jf_shortcuts_forbidden(%rip)
	jnz	4f
	movq	$.Lreturn_0, (%rsp)
4:	RET
END_GATE jf_text_gate

#ifdef CONFIG_UNWINDER_FRAME_POINTER
/* At __unwind_start(state, task, regs, first_frame). */
GATE jf_start_gate
	test	%rdx, %rdx
	jnz	1f
	RET
1:	cmpq	$0, jf_asm_regs_ip(%rdx)
	je	2f
	CALL_KEEPING_FOUR_ARGUMENTS jf_start_replacement
	test	%rax, %rax
	jz	2f
	mov	%rax, (%rsp)
2:	RET
END_GATE jf_start_gate
#endif
