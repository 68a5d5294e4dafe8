/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_HOOK_TEXT_H
#define _JF_ARCH_X86_HOOK_TEXT_H

unsigned long jf_text_argument(unsigned long addr);

#endif /* _JF_ARCH_X86_HOOK_TEXT_H */
