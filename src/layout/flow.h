/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_LAYOUT_FLOW_H
#define _JF_LAYOUT_FLOW_H

/* Where execution goes next. */
enum jf_flow {
	JF_NEXT,
	JF_CALL,	/* to jf_branch_target() */
	JF_JUMP,	/* likewise */
	JF_BRANCH,	/* likewise, or to the next instruction */
	JF_CALL_INDIRECT,
	JF_LEAVES,	/* a return or an indirect jump */
	JF_TRAP,
	JF_INVALID,
};

#endif /* _JF_LAYOUT_FLOW_H */
