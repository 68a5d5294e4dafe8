/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The system's settings that tests change, and the functions that save and restore them.  This
 * header also includes the general helpers that nearly every test uses.
 */
#ifndef _JFT_SYSTEM_H
#define _JFT_SYSTEM_H

#include "cpu.h"
#include "files.h"
#include "log.h"
#include "modules.h"
#include "processes.h"
#include "util.h"

#define HARDEN		"/proc/sys/net/core/bpf_jit_harden"
#define KPTR_RESTRICT	"/proc/sys/kernel/kptr_restrict"
#define FTRACE_ENABLED	"/proc/sys/kernel/ftrace_enabled"
#define OPTIMIZE	"/proc/sys/debug/kprobes-optimization"
#define UNPRIVILEGED	"/proc/sys/kernel/unprivileged_bpf_disabled"
#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define KPROBES_ENABLED	DEBUGFS "kprobes/enabled"
#define CAUTIOUS	"/sys/module/jitframe/parameters/cautious"
#define COMPILED	"/sys/module/jitframe/parameters/compiled"

void save_system(void);
void restore_system(void);

#endif /* _JFT_SYSTEM_H */
