/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests expect of an x86-64 kernel.  Lists of frames are in the syntax of has_frames(), in
 * lib/tracers.c.
 */
#ifndef _JFT_CPU_H
#define _JFT_CPU_H

#define SYSCALL(name)	"__x64_sys_" name
#define FIRST_ENTRY	"entry_SYSCALL_64"	/* the first code of a system call */
#define SYSCALL_ENTRY	"do_syscall_64"
/* The outermost frames of every system call. */
#define ENTRY		"x64_sys_call~ do_syscall_64 entry_SYSCALL_64_after_hwframe"

/*
 * The frames between an ftrace handler and the function that it traces, and between a kprobe's
 * handler and the function whose entry it probes.
 */
#define FTRACE_CALLER	"ftrace_trampoline"
#define KPROBE_CALLER	"kprobe_ftrace_handler wrap_*~ ftrace_trampoline"

/* A function that jitframe hooks in order to correct stack traces. */
#define UNWINDER_SITE	"unwind_next_frame"
/* The function that the kernel calls when it frees code in one of BPF's packs. */
#define PACK_SITE	"text_poke_set"
/* A function that the kernel has only if its JIT uses those packs. */
#define PACK_FILLER	PACK_SITE
/* A function without which jitframe can't load, less its final "r", which load_test.c varies. */
#define ESSENTIAL_SITE	"unwind_get_return_address_pt"
/* The kernel calls this for /proc/PID/stack, and jitframe's replacement of its caller doesn't. */
#define SKIPPED_CALLEE	"is_bpf_text_address"
/*
 * Whether a BPF trampoline calls the original function in spite of a redirection without IPMODIFY.
 */
#define FEXIT_OVERRIDES	true
#define SENDS_NMIS	true
/* Whether jf_oracle can single-step through a kprobe. */
#define STEPS_KPROBES	true
/*
 * The offset at which the ftrace call site ends, in a function whose first four bytes are @word.
 * The site is 4 bytes further on after an ENDBR, or after either nop that the kernel poisons an
 * ENDBR with.
 */
#define SITE_END(word) \
	((word) == 0xfa1e0ff3 || (word) == 0x001f0f66 || (word) == 0xd6401f0f ? 9 : 5)
#define HOOKS		{ "hook=auto", "hook=ftrace" }

/*
 * For a kprobe in the middle of a function: its description, the workload that makes one, the kind
 * of region that it runs through, and the name that kallsyms gives to that region's page.
 */
#define INNER_PROBE	"an optimised kprobe"
#define PROBE_WORKLOAD	"optimized_kprobe"
#define PROBE_KIND	"kprobe-buffer"
#define PROBE_PAGE	"kprobe_optinsn_page"

/* The kind of region that the "xdp" workload must run through. */
#define XDP_KIND	"bpf-dispatcher"

/*
 * Whether the kernel, without jitframe, ends a stack walk at code that has no symbol; and whether
 * it can tell if a walk is reliable.
 */
#define STOCK_NEEDS_SYMBOLS	true
#define JUDGES_RELIABILITY	true

/*
 * Of every 10,000 compiled instructions, how many may lack a caller with jitframe loaded.  The
 * measured rate is about 6.
 */
#define MAX_LACKING	8

/*
 * Machine code for the API's tests.  PUSH, POP, NOP and RET are each INSN_SIZE bytes long.  After
 * PUSH at a function's entry, the CFA is sp + 16.  SKIP_ONE is a conditional branch over the next
 * instruction, and SPIN is a jump to itself.
 */
#define PUSH		"\x50"
#define POP		"\x58"
#define NOP		"\x90"
#define RET		"\xc3"
#define SKIP_ONE	"\x74\x01"
#define SPIN		"\xeb\xfe"
#define INSN_SIZE	1

/*
 * The row for code that has not touched the stack: its members, its text in the layouts file, and
 * its text in "jitframe show".  BODY_SHOWN is the latter for a BPF program's body, and PROGRAM_ROWS
 * lists all the rows of a simple BPF program.
 */
#define LEAF_CFA	8
#define LEAF_FLAGS	0
#define LEAF_ROW	"cfa=sp+8 bp=same"
#define LEAF_SHOWN	"return address at rsp\\+0, rbp unchanged"
#define BODY_SHOWN	"return address at rbp\\+8, rbp saved at rbp\\+0"
#define PROGRAM_ROWS	{ LEAF_ROW, "cfa=sp+16 bp=same", "cfa=bp+16 bp=cfa-16", LEAF_ROW }

#endif /* _JFT_CPU_H */
