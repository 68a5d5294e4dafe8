/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The "gates": hand-written ftrace trampolines for the kernel functions that every stack trace
 * calls.  While we are a function's only tracer, ftrace makes the function's entry call the gate
 * directly.
 *
 * Most calls don't involve generated code.  For those, a gate returns after a few instructions that
 * change only rax, r10, r11 and the flags, which hold nothing at a function's entry.  gates.c
 * defines the jf_asm_* constants.  It also has each gate's equivalent in C, which ftrace calls
 * when the function has other tracers too.
 */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/frame.h>
#include <asm/nospec-branch.h>
#include <asm/page_types.h>

/*
 * Start a gate, with two entry points.  With call-depth tracking (retbleed=stuff), a trampoline
 * that ftrace calls must account for that call itself, so such kernels enter at <name>_counted.
 * All others enter at <name>.
 */
.macro GATE name
SYM_FUNC_START(\name\()_counted)
	ANNOTATE_NOENDBR
#ifdef X86_FEATURE_CALL_DEPTH
	CALL_DEPTH_ACCOUNT
#endif
	/*
	 * Keep the entry point even.  With CONFIG_DYNAMIC_FTRACE_WITH_JMP, ftrace takes bit 0 of a
	 * trampoline's address as a flag that means "jump there instead of calling".
	 */
	.balign	2, 0x90
SYM_INNER_LABEL(\name, SYM_L_GLOBAL)
	ANNOTATE_NOENDBR
.endm

.macro END_GATE name
SYM_FUNC_END(\name\()_counted)
.endm

/*
 * Jump to @label if the page whose number is in r11 may hold registered generated code.  This is
 * jf_registry_may_hold() in assembly.  Only the low bits of the page number are used.
 */
.macro JUMP_IF_PAGE_MAY_HOLD_REGION label
	and	$jf_asm_page_mask, %r11
	cmpl	$0, jf_registry_page_counts(, %r11, 4)
	jne	\label
.endm

/*
 * Jump to @label if the hook must look at the next step of the unwind_state that the register
 * @state points to.  This is jf_needs_lookup() of unwinder.h in assembly.  At a walk's first step,
 * it also sets the walk's mode to JF_MODE_PLAIN if the task has no return hooks.
 */
.macro JUMP_IF_NEEDS_LOOKUP state, label
	/*
	 * Test everything with one comparison.  With JF_MODE_PLAIN, the xor gives a kernel ip's
	 * distance from the start of vmlinux.  With any other mode, or if state->regs is set, r11
	 * becomes negative.
	 */
	movslq	jf_asm_state_mode(\state), %r11
	xor	jf_asm_state_ip(\state), %r11
	or	jf_asm_state_regs(\state), %r11
	cmp	$KERNEL_IMAGE_SIZE, %r11
	jb	.Lplain_\@
	jge	.Loutside_vmlinux_\@

	/* Go on only if the mode is 0, there are no regs, and both lists of hooks are empty. */
	mov	jf_asm_state_task(\state), %rax
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	cmpl	$jf_asm_least_ret_stack, jf_asm_task_curr_ret_stack(%rax)
	jge	\label
#endif
	mov	jf_asm_task_rethooks(%rax), %rax
	or	jf_asm_state_regs(\state), %rax
	or	jf_asm_state_mode(\state), %rax	/* and half of kr_cur, which is 0 at first */
	jnz	\label
	movl	$(__START_KERNEL_map & 0xffffffff), jf_asm_state_mode(\state)
	sub	$__START_KERNEL_map, %r11
	cmp	$KERNEL_IMAGE_SIZE, %r11
	jb	.Lplain_\@
.Loutside_vmlinux_\@:
	shr	$PAGE_SHIFT, %r11
	JUMP_IF_PAGE_MAY_HOLD_REGION \label
.Lplain_\@:
.endm

/*
 * Call the C function @function, and preserve the traced function's first four arguments.  If the
 * register @first is given, pass it as the first argument instead of rdi.
 */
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
 * To skip the traced function, a gate overwrites its own return address with .Lreturn_0.  The code
 * there returns 0 to the traced function's caller.  No other tracer misses the call, since a gate
 * runs only while we are the function's only tracer.
 *
 * An unwinder that finds .Lreturn_0 on the stack looks up the byte before it, as for any return
 * address.  The nop makes that byte part of this function.
 */
SYM_FUNC_START_LOCAL(jf_return_0)
	ANNOTATE_NOENDBR
	nop
.Lreturn_0:
	ANNOTATE_NOENDBR
	xor	%eax, %eax
	RET
SYM_FUNC_END(jf_return_0)

/*
 * jf_text_gate overwrites its own return address with .Laccept_as_text, to run jf_accept_as_text()
 * in place of __kernel_text_address().  The nop is there for unwinders, as in jf_return_0.
 */
SYM_FUNC_START_LOCAL(jf_go_accept_as_text)
	ANNOTATE_NOENDBR
	nop
.Laccept_as_text:
	ANNOTATE_NOENDBR
	jmp	jf_accept_as_text
SYM_FUNC_END(jf_go_accept_as_text)

/* Called at the entry of unwind_next_frame(state): let the hook adjust the state if need be. */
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

/*
 * Called at the entry of kprobe_ftrace_handler(ip, parent_ip, ops, regs).  If ip is the address of
 * our kprobe on unwind_next_frame(), do that kprobe's work here.  kprobe_hook.c says why.
 */
GATE jf_kprobe_gate
	mov	$jf_kprobe, %r11
	cmp	jf_asm_kprobe_addr(%r11), %rdi
	jne	2f
	/*
	 * jf_kprobe.list is empty unless somebody else has, or has had, a kprobe at the same
	 * address.  If it isn't empty, let jf_kprobe_handle() decide whether the kernel's handler
	 * must run.
	 */
	add	$jf_asm_kprobe_list, %r11
	cmp	%r11, (%r11)
	jne	3f
	mov	jf_asm_regs_di(%rcx), %r10
	JUMP_IF_NEEDS_LOOKUP %r10, 3f
	/* Skip kprobe_ftrace_handler(): it would set current_kprobe, which blocks other kprobes. */
1:	movq	$.Lreturn_0, (%rsp)
2:	RET
3:	CALL_KEEPING_FOUR_ARGUMENTS jf_kprobe_handle, %rcx
	test	%al, %al
	jnz	1b
	RET
END_GATE jf_kprobe_gate

/*
 * Called at the entry of __kernel_text_address(addr).  Leave an address in vmlinux to the kernel.
 * For other kernel addresses, make the function return 1 if jf_is_our_text() says so.
 */
GATE jf_text_gate
	lea	-(__START_KERNEL_map + KERNEL_IMAGE_SIZE)(%rdi), %r11
	cmp	$-KERNEL_IMAGE_SIZE, %r11
	jb	1f
	RET
	/* r11 is below jf_plain_text_size if addr is a module's, and can't be an ITS thunk's. */
1:	cmp	jf_plain_text_size(%rip), %r11
	jae	5f
6:	shr	$PAGE_SHIFT, %r11
	JUMP_IF_PAGE_MAY_HOLD_REGION 2f
	RET
5:	test	%rdi, %rdi
	jns	3f
	cmpb	$0, jf_has_its_thunks(%rip)
	je	6b
2:	FRAME_BEGIN
	push	%rdi
	call	jf_is_our_text
	pop	%rdi
	FRAME_END
	test	%al, %al
	jz	4f
	movq	$.Laccept_as_text, (%rsp)
	RET
	/*
	 * addr is a user address.  Most traces end with one, and the kernel would search all its
	 * lists of code for it.  Return 0 at once, unless somebody is tracing that search.
	 */
3:	testl	$jf_asm_feature_text, jf_shortcuts_forbidden(%rip)
	jnz	4f
	movq	$.Lreturn_0, (%rsp)
4:	RET
END_GATE jf_text_gate

#ifdef CONFIG_UNWINDER_FRAME_POINTER
/*
 * Called at the entry of __unwind_start(state, task, regs, first_frame).  If the walk starts from
 * registers and jf_start_replacement() returns a function, run that function instead.
 */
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
