/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parts of the module that can stand down alone, when the kernel lacks what they need or
 * doesn't behave as they assume.  Each is a bit, so that a need can name several.  Plain C.
 */
#ifndef _JF_ABI_FEATURES_H
#define _JF_ABI_FEATURES_H

#include "abi/names.h"

enum jf_feature {
	JF_ESSENTIAL		= 0,		/* without this, the load is refused */

	JF_PROGRAMS		= 1 << 0,
	JF_FILTERS		= 1 << 1,
	JF_TRAMPOLINES		= 1 << 2,	/* and the kernel's other BPF symbols */
	JF_STRUCT_OPS		= 1 << 3,
	JF_FTRACE		= 1 << 4,
	JF_KPROBE_BUFFERS	= 1 << 5,
	JF_KPROBE_SLOTS		= 1 << 6,

	JF_SCAN_PROGRAMS	= 1 << 7,
	JF_SCAN_FILTERS		= 1 << 8,
	JF_SCAN_TRAMPOLINES	= 1 << 9,
	JF_SCAN_STRUCT_OPS	= 1 << 10,
	JF_SCAN_FTRACE		= 1 << 11,
	JF_SCAN_KPROBES		= 1 << 12,

	JF_LARGE_CODE		= 1 << 13,
	JF_KPROBE_HOOK		= 1 << 14,
	JF_TEXT			= 1 << 15,
	JF_NAMES		= 1 << 16,
	JF_KALLSYMS		= 1 << 17,
	JF_START		= 1 << 18,
	JF_PERF			= 1 << 19,
	JF_ADDRESSES		= 1 << 20,
	JF_BLOCKERS		= 1 << 21,
	JF_TRACES		= 1 << 22,
	JF_CALLCHAINS		= 1 << 23,
	JF_DUMPS		= 1 << 24,
	JF_LINES		= 1 << 25,
	JF_COMPILED		= 1 << 26,
	JF_SHORTCUTS		= 1 << 27,

	JF_IMAGES		= JF_TRAMPOLINES | JF_STRUCT_OPS,
	JF_KPROBES		= JF_KPROBE_BUFFERS | JF_KPROBE_SLOTS,
	JF_KINDS		= JF_PROGRAMS | JF_FILTERS | JF_IMAGES | JF_FTRACE | JF_KPROBES,
};

#define JF_NR_FEATURES	28

/* In the order of the bits. */
static const struct jf_feature_name {
	const char *name;
	const char *without;	/* what follows if it is off */
} jf_features[JF_NR_FEATURES] __attribute((unused)) = {
	{ JF_KIND_BPF_PROG,		"BPF programs stay unknown" },
	{ JF_KIND_BPF_CLASSIC,		"classic filters stay unknown" },
	{ JF_KIND_BPF_TRAMPOLINE,	"BPF trampolines and the XDP dispatcher stay unknown" },
	{ JF_KIND_BPF_STRUCT_OPS,	"struct_ops trampolines stay unknown" },
	{ JF_KIND_FTRACE_TRAMPOLINE,	"ftrace's trampolines are left to the kernel" },
	{ JF_KIND_KPROBE_BUFFER,	"optimised kprobes stay unknown" },
	{ JF_KIND_KPROBE_SLOT,		"kprobes' single steps stay unknown" },

	{ "scan-programs",	"BPF programs that are older than the load stay unknown" },
	{ "scan-filters",	"classic filters that are older than the load stay unknown" },
	{ "scan-trampolines",	"BPF trampolines that are older than the load stay unknown" },
	{ "scan-struct-ops",	"older struct_ops trampolines that have no symbol stay unknown" },
	{ "scan-ftrace",	"ftrace's older trampolines are left to the kernel" },
	{ "scan-kprobes",	"kprobes that are older than the load stay unknown" },

	{ "large-code",		"BPF code of more than 8 KiB stays unknown" },
	{ "kprobe-hook",	"hook=auto means hook=ftrace, and hook=kprobe is refused" },
	{ "text",		"a trace stops at code that has no kernel symbol" },
	{ "names",		"traces show no name for code that has no kernel symbol" },
	{ "kallsyms",		"/proc/kallsyms lacks code that has no kernel symbol" },
	{ "start",		"a sample in generated code may lose a caller" },
	{ "perf",		"perf isn't told of code that has no kernel symbol" },
	{ "addresses",		"the files hide addresses" },
	{ "blockers",		"nothing says which tasks would hold up a live patch" },
	{ "traces",		"stack_trace_save() and /proc/PID/stack may lose a caller" },
	{ "callchains",		"perf and bpf_get_stack() may lose a caller" },
	{ "dumps",		"a stack in the kernel's log may lose a caller" },
	{ "lines",		"a BPF program's source lines are freed with it" },
	{ "compiled",		"a sample in a prologue or a leaf function may lose a caller" },
	{ "shortcuts",		"a stack trace takes longer" },
};

/* The entry of the first of @features. */
#define jf_feature_name(features)	(&jf_features[__builtin_ctz(features)])

/* The states in the features file. */
#define JF_STATE_PROVEN	"proven"
#define JF_STATE_ON	"on"
#define JF_STATE_OFF	"off"

#endif /* _JF_ABI_FEATURES_H */
