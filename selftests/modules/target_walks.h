/* SPDX-License-Identifier: GPL-2.0 */
/* The commands of jf_target.ko that target_walks.c implements. */
#ifndef _JFT_TARGET_WALKS_H
#define _JFT_TARGET_WALKS_H

#define JFT_MAX_TRACE	64

int jft_walk(const char *how, unsigned long code, unsigned long *trace);
int jft_trap_in_leaf(bool fatal);

#endif /* _JFT_TARGET_WALKS_H */
