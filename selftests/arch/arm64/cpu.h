/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests expect of an arm64 kernel. arch/x86/cpu.h explains each macro. */
#ifndef _JFT_CPU_H
#define _JFT_CPU_H

#define SYSCALL(name)	"__arm64_sys_" name
#define FIRST_ENTRY	"el0t_64_sync"
#define SYSCALL_ENTRY	"el0t_64_sync_handler"
#define ENTRY \
	"invoke_syscall~ el0_svc_common~ do_el0_svc el0_svc el0t_64_sync_handler el0t_64_sync"

#define FTRACE_CALLER	"ftrace_ca*"
#define KPROBE_CALLER	"el1h_64_sync"

#define UNWINDER_SITE	"stack_trace_save_tsk"
#define PACK_SITE	"bpf_arch_text_invalidate"
#define PACK_FILLER	"aarch64_insn_set"
#define ESSENTIAL_SITE	"ftrace_graph_ret_add"
#define SKIPPED_CALLEE	"in_sched_functions"
#define FEXIT_OVERRIDES	false
#define SENDS_NMIS	false
#define STEPS_KPROBES	false
#define SITE_END(word)	((word) == 0xd503245f ? 12 : 8)
#define HOOKS		{ "hook=auto" }

#define INNER_PROBE	"a kprobe with a slot"
#define PROBE_WORKLOAD	"kprobe_slot"
#define PROBE_KIND	"kprobe-slot"
#define PROBE_PAGE	"kprobe_insn_page"

#define XDP_KIND	"bpf-prog"

#define STOCK_NEEDS_SYMBOLS	false
#define JUDGES_RELIABILITY	false

/*
 * Of every 10,000 compiled instructions, how many may lack a caller with jitframe loaded.  The
 * measured rate is about 1.
 */
#define MAX_LACKING	2

#define PUSH		"\xe0\x0f\x1f\xf8"	/* str x0, [sp, #-16]! */
#define POP		"\xe0\x07\x41\xf8"
#define NOP		"\x1f\x20\x03\xd5"
#define RET		"\xc0\x03\x5f\xd6"
#define SKIP_ONE	"\x40\x00\x00\x54"
#define SPIN		"\x00\x00\x00\x14"
#define INSN_SIZE	4

#define LEAF_CFA	0
#define LEAF_FLAGS	JITFRAME_ROW_RA_X30
#define LEAF_ROW	"cfa=sp+0 bp=same ra=x30"
#define LEAF_SHOWN	"return address in x30, x29 unchanged"
#define BODY_SHOWN	"return address at x29\\+8, x29 saved at x29\\+0"
#define PROGRAM_ROWS \
	{ LEAF_ROW, "cfa=sp+16 bp=same ra=x30", "cfa=bp+16 bp=cfa-16 ra=cfa-8", LEAF_ROW }

#endif /* _JFT_CPU_H */
