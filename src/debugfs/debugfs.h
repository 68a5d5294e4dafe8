/* SPDX-License-Identifier: GPL-2.0 */
/* The files in debugfs; docs/formats.md gives their formats. */
#ifndef _JF_DEBUGFS_DEBUGFS_H
#define _JF_DEBUGFS_DEBUGFS_H

#include <linux/types.h>

bool jf_debugfs_start(void);
void jf_debugfs_stop(void);

#endif /* _JF_DEBUGFS_DEBUGFS_H */
