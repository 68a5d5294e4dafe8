/* SPDX-License-Identifier: GPL-2.0 */
/* The words of docs/formats.md, which the module writes and the tool reads.  Plain C. */
#ifndef _JF_ABI_NAMES_H
#define _JF_ABI_NAMES_H

#include <jitframe/layout.h>

/* The built-in kinds of region. */
#define JF_KIND_BPF_PROG		"bpf-prog"
#define JF_KIND_BPF_CLASSIC		"bpf-classic"
#define JF_KIND_BPF_TRAMPOLINE		"bpf-trampoline"
#define JF_KIND_BPF_STRUCT_OPS		"bpf-struct-ops"
#define JF_KIND_BPF_DISPATCHER		"bpf-dispatcher"
#define JF_KIND_BPF_OTHER		"bpf-other"
#define JF_KIND_FTRACE_TRAMPOLINE	"ftrace-trampoline"
#define JF_KIND_KPROBE_BUFFER		"kprobe-buffer"
#define JF_KIND_KPROBE_SLOT		"kprobe-slot"

/* Why a row is unknown. */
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

/* What a classic filter is for. */
enum jf_use { JF_USE_UNKNOWN, JF_USE_SECCOMP, JF_USE_SOCKET };

static const char *const jf_use_names[] __attribute((unused)) = { "-", "seccomp", "socket" };

/* Why a task would hold up a live patch. */
enum jf_blocked {
	JF_NOT_BLOCKED,
	JF_RUNNING,
	JF_INTERRUPTED,
	JF_TOO_DEEP,
	JF_NO_UNWIND_DATA,
	JF_UNREGISTERED_CODE,
	JF_UNKNOWN_LAYOUT,
	JF_DISTRUSTED,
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
	[JF_PATCHED_FUNCTION]	= "patched-function",
};

#endif /* _JF_ABI_NAMES_H */
