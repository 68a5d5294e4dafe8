/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that jf_target.ko exports, for the test live patches to call or replace. */
#ifndef _JFT_TARGET_H
#define _JFT_TARGET_H

void jft_sleep(void);
int jft_outer(void);
int jft_unrelated(void);

#endif /* _JFT_TARGET_H */
