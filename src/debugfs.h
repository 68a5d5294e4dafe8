/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_DEBUGFS_H
#define _JF_DEBUGFS_H

bool jf_debugfs_start(void);
void jf_debugfs_stop(void);

#endif /* _JF_DEBUGFS_H */
