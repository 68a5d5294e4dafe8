/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_HOOK_THUNKS_H
#define _JF_ARCH_X86_HOOK_THUNKS_H

#include <jitframe/jitframe.h>

enum jf_thunk {
	JF_NO_THUNK,
	JF_THUNK_RETURNS,	/* to the address at the frame's new sp */
	JF_THUNK_JUMPS,		/* to the frame's new ip, with its new sp */
};

extern bool jf_has_its_thunks;

void jf_thunks_init(void);
bool jf_is_its_thunk(unsigned long addr);
bool jf_in_thunk(unsigned long ip);
enum jf_thunk jf_follow_thunk(struct jitframe_frame *frame);

#endif /* _JF_ARCH_X86_HOOK_THUNKS_H */
