/* SPDX-License-Identifier: GPL-2.0 */
/* Starting and reaping child processes, and changing the caller's user or CPU. */
#ifndef _JFT_PROCESSES_H
#define _JFT_PROCESSES_H

#include "util.h"

#define NOBODY		65534

void become(uid_t user);
void run_on_cpu(unsigned int cpu);
pid_t must_fork(void);
void reap(pid_t pid);

#endif /* _JFT_PROCESSES_H */
