/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Words that the module writes in its debugfs files, and that the jitframe command parses.
 * docs/formats.md defines them.  Both programs include this file, so it is plain C.
 *
 * A region is a range of generated code that jitframe has registered.  Each of a region's rows says
 * how to find the caller's frame from some offset in the code onwards, or that this is unknown.
 */
#ifndef _JF_ABI_NAMES_H
#define _JF_ABI_NAMES_H

#include <jitframe/layout.h>

/* The kinds of region that jitframe registers by itself, for code that the kernel generates. */
#define JF_KIND_BPF_PROG		"bpf-prog"
#define JF_KIND_BPF_CLASSIC		"bpf-classic"
#define JF_KIND_BPF_TRAMPOLINE		"bpf-trampoline"
#define JF_KIND_BPF_STRUCT_OPS		"bpf-struct-ops"
#define JF_KIND_BPF_DISPATCHER		"bpf-dispatcher"
#define JF_KIND_BPF_OTHER		"bpf-other"
#define JF_KIND_FTRACE_TRAMPOLINE	"ftrace-trampoline"
#define JF_KIND_KPROBE_BUFFER		"kprobe-buffer"
#define JF_KIND_KPROBE_SLOT		"kprobe-slot"

/*
 * The words by which the "layouts" file says why the stack layout at some offset is unknown.  The
 * index is the reason member of struct jitframe_row.
 */
static const char *const jf_reason_names[] __attribute((unused)) = {
	[JITFRAME_UNSPECIFIED]	= "unspecified",
	[JITFRAME_NOT_CODE]	= "not-code",
	[JITFRAME_PENDING]	= "pending",
	[JITFRAME_UNREACHED]	= "unreached",
	[JITFRAME_CONFLICT]	= "conflict",
	[JITFRAME_SP_LOST]	= "sp-lost",
	[JITFRAME_BP_LOST]	= "bp-lost",
	[JITFRAME_BAD_DEPTH]	= "bad-depth",
	[JITFRAME_BAD_INSN]	= "bad-instruction",
	[JITFRAME_BAD_EXIT]	= "bad-exit",
	[JITFRAME_OVERLAP]	= "overlap",
	[JITFRAME_TOO_COMPLEX]	= "too-complex",
	[JITFRAME_RA_LOST]	= "ra-lost",
};

/* What a classic BPF filter was installed as: a seccomp filter, a socket filter, or unknown. */
enum jf_use { JF_USE_UNKNOWN, JF_USE_SECCOMP, JF_USE_SOCKET };

static const char *const jf_use_names[] __attribute((unused)) = { "-", "seccomp", "socket" };

/*
 * The reasons why livepatch could not switch a task to a new patch right now.  The "blockers" file
 * shows a task's reason as the word in jf_blocked_names[].
 */
enum jf_blocked {
	JF_NOT_BLOCKED,
	JF_RUNNING,
	JF_INTERRUPTED,
	JF_TOO_DEEP,
	JF_NO_UNWIND_DATA,
	JF_UNREGISTERED_CODE,
	JF_UNKNOWN_LAYOUT,
	JF_DISTRUSTED,
	JF_RETURN_HOOK,
	JF_PATCHED_FUNCTION,
};

static const char *const jf_blocked_names[] __attribute((unused)) = {
	[JF_NOT_BLOCKED]	= "-",
	[JF_RUNNING]		= "running",
	[JF_INTERRUPTED]	= "interrupted",
	[JF_TOO_DEEP]		= "too-deep",
	[JF_NO_UNWIND_DATA]	= "no-unwind-data",
	[JF_UNREGISTERED_CODE]	= "unregistered-code",
	[JF_UNKNOWN_LAYOUT]	= "unknown-layout",
	[JF_DISTRUSTED]		= "distrusted",
	[JF_RETURN_HOOK]	= "return-hook",
	[JF_PATCHED_FUNCTION]	= "patched-function",
};

#endif /* _JF_ABI_NAMES_H */
