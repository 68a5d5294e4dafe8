/* SPDX-License-Identifier: GPL-2.0 */
/* Making allocations fail, through jf_faults. */
#ifndef _JFT_FAULTS_H
#define _JFT_FAULTS_H

#include "system.h"

void starve_jitframe(unsigned int skip, unsigned int fail);
void starve_rmmod(unsigned int skip, unsigned int fail);
bool stop_starving(void);

#define DEAF_SITE	"kernel_halt"
#define BPF_DEATHS	"bpf_jit_free " PACK_SITE

void deafen(const char *format, ...) CHECKED_FORMAT(1, 2);
int load_deaf(const char *site);

#endif /* _JFT_FAULTS_H */
