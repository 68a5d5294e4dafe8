/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_HOOK_TEXT_H
#define _JF_ARCH_X86_HOOK_TEXT_H

#include <linux/types.h>

bool jf_is_our_text(unsigned long addr);
int jf_accept_as_text(unsigned long addr);

#endif /* _JF_ARCH_X86_HOOK_TEXT_H */
