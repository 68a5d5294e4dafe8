/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_API_DETOUR_H
#define _JF_ARCH_X86_API_DETOUR_H

#include <jitframe/layout.h>

void jf_make_detour(struct jitframe_row *rows, unsigned int nr_rows);

#endif /* _JF_ARCH_X86_API_DETOUR_H */
