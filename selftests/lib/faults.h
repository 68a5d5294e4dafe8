/* SPDX-License-Identifier: GPL-2.0 */
/* Faults: allocations that fail, an rmmod that pauses, and sites that go unheard. */
#ifndef _JFT_FAULTS_H
#define _JFT_FAULTS_H

#include "system.h"

void starve_jitframe(unsigned int skip, unsigned int fail);
void starve_rmmod(unsigned int skip, unsigned int fail);
bool stop_starving(void);

pid_t start_deaf_rmmod(void);
void finish_rmmod(pid_t pid);

#define DEAF_SITE	"kernel_halt"
#define BPF_DEATHS	"bpf_jit_free " PACK_SITE

void deafen(const char *format, ...) CHECKED_FORMAT(1, 2);
int load_deaf(const char *site);

#endif /* _JFT_FAULTS_H */
