/* SPDX-License-Identifier: GPL-2.0 */
/* Live patches' transitions, and the tasks that they wait for. */
#ifndef _JFT_PATCHES_H
#define _JFT_PATCHES_H

#include "system.h"

/* The kernel function in which sleep_in_outer() sleeps. jft_outer() calls it directly. */
#define SLEEPER	"wait_for_completion_killable_timeout"

bool has_livepatch(void);
void need_livepatch(void);
bool transition_ends(const char *patch);
bool transition_stalls(const char *patch);
void revert(const char *patch);
char *read_proc(pid_t pid, const char *name);
pid_t start_sleeper(void (*action)(void), const char *function);
void sleep_in_outer(void);

#endif /* _JFT_PATCHES_H */
