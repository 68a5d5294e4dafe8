/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests expect of x86-64.  Frames are as has_frames() takes them. */
#ifndef _JFT_CPU_H
#define _JFT_CPU_H

#define SYSCALL(name)	"__x64_sys_" name
#define FIRST_ENTRY	"entry_SYSCALL_64"	/* the first code of a system call */
#define SYSCALL_ENTRY	"do_syscall_64"
#define ENTRY		"x64_sys_call~ do_syscall_64 entry_SYSCALL_64_after_hwframe"

/* What lies between a handler and the function that it traces, or whose entry it probes. */
#define FTRACE_CALLER	"ftrace_trampoline"
#define KPROBE_CALLER	"kprobe_ftrace_handler wrap_*~ ftrace_trampoline"

#define UNWINDER_SITE	"unwind_next_frame"
#define PACK_SITE	"text_poke_set"
#define ESSENTIAL_SITE	"unwind_get_return_address_pt"	/* and an r */
#define SKIPPED_CALLEE	"is_bpf_text_address"	/* called for /proc/PID/stack, but not by us */
#define HAS_NMIS	true
/* Where the tracing site ends in a function that begins with this word.  ENDBR may be poisoned. */
#define SITE_END(word)	((word) == 0xfa1e0ff3 || (word) == 0x001f0f66 || (word) == 0xd6401f0f ? 9 : 5)
#define HOOKS		{ "hook=auto", "hook=ftrace" }

/* A kprobe in the middle of a function, and the kind of code that it runs through. */
#define INNER_PROBE	"an optimised kprobe"
#define PROBE_WORKLOAD	"optimized_kprobe"
#define PROBE_KIND	"kprobe-buffer"
#define PROBE_PAGE	"kprobe_optinsn_page"

#define XDP_KIND	"bpf-dispatcher"

/* Whether the stock kernel ends a walk at code that has no symbol, and says which are reliable. */
#define STOCK_NEEDS_SYMBOLS	true
#define JUDGES_RELIABILITY	true

/* Of 10,000 compiled instructions, how many may lack a caller.  The README claims 0.06%. */
#define MAX_LACKING	8

/* Instructions of one size.  PUSH makes a frame of 16 bytes, and SKIP passes the next, or not. */
#define PUSH		"\x50"
#define POP		"\x58"
#define NOP		"\x90"
#define RET		"\xc3"
#define SKIP_ONE	"\x74\x01"
#define SPIN		"\xeb\xfe"
#define INSN_SIZE	1

/* A row of code that has not touched the stack. */
#define LEAF_CFA	8
#define LEAF_FLAGS	0
#define LEAF_ROW	"cfa=sp+8 bp=same"
#define LEAF_SHOWN	"return address at rsp\\+0, rbp unchanged"
#define BODY_SHOWN	"return address at rbp\\+8, rbp saved at rbp\\+0"
#define PROGRAM_ROWS	{ LEAF_ROW, "cfa=sp+16 bp=same", "cfa=bp+16 bp=cfa-16", LEAF_ROW }

#endif /* _JFT_CPU_H */
