/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of <arch/compiled.h>. */
#ifndef _JF_ARCH_X86_COMPILED_CPU_H
#define _JF_ARCH_X86_COMPILED_CPU_H

#define JF_TRACED_PREFIX	0

bool jf_is_return_thunk(const u8 *at);
bool jf_is_called_without_frame(const u8 *callee);

#endif /* _JF_ARCH_X86_COMPILED_CPU_H */
