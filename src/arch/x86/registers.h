/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_ABI_REGISTERS_H
#define _JF_ARCH_X86_ABI_REGISTERS_H

#include "abi/registers.h"

extern const struct jf_cpu jf_cpu_x86;

#endif /* _JF_ARCH_X86_ABI_REGISTERS_H */
