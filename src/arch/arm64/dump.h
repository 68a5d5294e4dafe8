/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_ARM64_HOOK_DUMP_H
#define _JF_ARCH_ARM64_HOOK_DUMP_H

void jf_dumps_watch(void);

#endif /* _JF_ARCH_ARM64_HOOK_DUMP_H */
