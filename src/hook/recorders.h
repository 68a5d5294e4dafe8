/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_HOOK_RECORDERS_H
#define _JF_HOOK_RECORDERS_H

void jf_tell_recorder(void);

#endif /* _JF_HOOK_RECORDERS_H */
