/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Injecting faults: allocations that fail, an rmmod that pauses, and sites whose calls jitframe
 * misses.  A site is a kernel function whose entry jitframe traces, for example to learn that code
 * has been generated or freed.
 */
#ifndef _JFT_FAULTS_H
#define _JFT_FAULTS_H

#include "system.h"

void fail_jitframe_allocations(unsigned int skip, unsigned int fail);
void fail_rmmod_allocations(unsigned int skip, unsigned int fail);
bool stop_failing_allocations(void);

pid_t start_paused_rmmod(void);
void finish_rmmod(pid_t pid);

/* A function that ftrace can trace, and that is never called during a test. */
#define UNCALLED_SITE	"kernel_halt"
/* The function that the kernel calls when it frees BPF code that has pages of its own. */
#define PAGE_SITE	"bpf_jit_free_exec"

bool packs_programs(void);
bool packs_trampolines(void);
const char *bpf_death_sites(void);
void detach_from_sites(const char *format, ...) CHECKED_FORMAT(1, 2);
int load_without_site(const char *site);

#endif /* _JFT_FAULTS_H */
