/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's features.  A feature is a part of jitframe that can be turned off while the rest
 * keeps working.  That happens when the kernel lacks a symbol that the feature needs, or doesn't
 * behave as the feature assumes.  The debugfs file "features" shows the state of each feature.
 *
 * Each feature is a bit, so that an entry of abi/needs.h can list all the features that depend on
 * one symbol.  The module and the jitframe command both include this file, so it is plain C.
 */
#ifndef _JF_ABI_FEATURES_H
#define _JF_ABI_FEATURES_H

#include "abi/names.h"

enum jf_feature {
	JF_ESSENTIAL		= 0,		/* marks a symbol that the whole module needs */

	/* Each of these features keeps track of one kind of generated code, for the unwinder. */
	JF_PROGRAMS		= 1 << 0,
	JF_FILTERS		= 1 << 1,
	JF_TRAMPOLINES		= 1 << 2,	/* also the XDP dispatcher and other BPF symbols */
	JF_STRUCT_OPS		= 1 << 3,
	JF_FTRACE		= 1 << 4,
	JF_KPROBE_BUFFERS	= 1 << 5,
	JF_KPROBE_SLOTS		= 1 << 6,

	/* Each scan searches the kernel's data for code that jitframe didn't see being created. */
	JF_SCAN_PROGRAMS	= 1 << 7,
	JF_SCAN_FILTERS		= 1 << 8,
	JF_SCAN_TRAMPOLINES	= 1 << 9,
	JF_SCAN_STRUCT_OPS	= 1 << 10,
	JF_SCAN_FTRACE		= 1 << 11,
	JF_SCAN_KPROBES		= 1 << 12,

	/* Other services.  jf_features[] below says what is lost without each of them. */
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
	JF_RETURN_HOOKS		= 1 << 28,

	/* Groups of the features above. */
	JF_IMAGES		= JF_TRAMPOLINES | JF_STRUCT_OPS,
	JF_KPROBES		= JF_KPROBE_BUFFERS | JF_KPROBE_SLOTS,
	JF_KINDS		= JF_PROGRAMS | JF_FILTERS | JF_IMAGES | JF_FTRACE | JF_KPROBES,
};

#define JF_NR_FEATURES	29

/*
 * The features' names and descriptions.  Entry N belongs to the feature 1 << N.  The kernel log and
 * "jitframe doctor" print them as "<name> is off, so <without>: <reason>".
 */
static const struct jf_feature_name {
	const char *name;
	const char *without;	/* what the user loses while the feature is off */
} jf_features[JF_NR_FEATURES] __attribute((unused)) = {
	{ JF_KIND_BPF_PROG,
	  "jitframe can't unwind BPF programs" },
	{ JF_KIND_BPF_CLASSIC,
	  "jitframe can't unwind classic BPF filters" },
	{ JF_KIND_BPF_TRAMPOLINE,
	  "jitframe can't unwind BPF trampolines or the XDP dispatcher" },
	{ JF_KIND_BPF_STRUCT_OPS,
	  "jitframe can't unwind struct_ops trampolines" },
	{ JF_KIND_FTRACE_TRAMPOLINE,
	  "the kernel unwinds ftrace's trampolines without jitframe's help" },
	{ JF_KIND_KPROBE_BUFFER,
	  "jitframe can't unwind the code of optimised kprobes" },
	{ JF_KIND_KPROBE_SLOT,
	  "jitframe can't unwind an instruction that a kprobe is single-stepping" },

	{ "scan-programs",
	  "jitframe can't unwind BPF programs from before insmod" },
	{ "scan-filters",
	  "jitframe can't unwind classic filters from before insmod" },
	{ "scan-trampolines",
	  "jitframe can't unwind BPF trampolines from before insmod" },
	{ "scan-struct-ops",
	  "jitframe can't unwind struct_ops trampolines from before insmod that have no symbol" },
	{ "scan-ftrace",
	  "the kernel unwinds ftrace's trampolines from before insmod without jitframe's help" },
	{ "scan-kprobes",
	  "jitframe can't unwind the code of kprobes from before insmod" },

	{ "large-code",
	  "jitframe can't unwind BPF code that is larger than 8 KiB" },
	{ "kprobe-hook",
	  "hook=auto falls back to hook=ftrace, and insmod with hook=kprobe fails" },
	{ "text",
	  "a stack trace stops at generated code that has no kernel symbol" },
	{ "names",
	  "stack traces show no name for generated code that has no kernel symbol" },
	{ "kallsyms",
	  "/proc/kallsyms doesn't list generated code that has no kernel symbol" },
	{ "start",
	  "a stack trace that starts in generated code may lack a caller" },
	{ "perf",
	  "perf isn't told the names of generated code that has no kernel symbol" },
	{ "addresses",
	  "jitframe's debugfs files hide all addresses" },
	{ "blockers",
	  "jitframe can't report which tasks would hold up a live patch" },
	{ "traces",
	  "traces from stack_trace_save() and /proc/PID/stack may lack a caller" },
	{ "callchains",
	  "traces from perf and bpf_get_stack() may lack a caller" },
	{ "dumps",
	  "a stack dump in the kernel log may lack a caller" },
	{ "lines",
	  "jitframe keeps no source lines for BPF programs that have been freed" },
	{ "compiled",
	  "a sample in a compiled function's prologue, or in a leaf function, may lack a caller" },
	{ "shortcuts",
	  "stack traces take longer" },
	{ "return-hooks",
	  "a stack trace from the kernel's code for return probes may be cut short" },
};

/* Return the entry of jf_features[] for the lowest bit that is set in the mask @features. */
#define jf_feature_name(features)	(&jf_features[__builtin_ctz(features)])

/*
 * The words in the "state" column of the debugfs file "features".  "proven" means that the feature
 * is on, and has also passed the load-time self-test in src/proof/.
 */
#define JF_STATE_PROVEN	"proven"
#define JF_STATE_ON	"on"
#define JF_STATE_OFF	"off"

#endif /* _JF_ABI_FEATURES_H */
