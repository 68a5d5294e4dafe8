/* SPDX-License-Identifier: GPL-2.0 */
/* What a function's name says about the frames that are next to it in a stack trace. */
#ifndef _JF_TOOL_TEXT_ROLES_H
#define _JF_TOOL_TEXT_ROLES_H

#include "tool/text/span.h"

#define SIGNAL_FRAME	"<signal handler called>"	/* gdb's name for entry code */

/* Each role is a bit, so that the roles of a line's words can be kept together. */
enum role {
	ROLE_NONE	= 0,
	ROLE_ENTRY	= 1 << 0,	/* the entry code of an exception or an interrupt */
	ROLE_HANDLER	= 1 << 1,	/* a function that such entry code calls */
	ROLE_ROOT	= 1 << 2,	/* an outermost function of a system call or a thread */
	ROLE_TRAMPOLINE	= 1 << 3,	/* a BPF trampoline, which calls BPF programs */
};

enum role role_of(struct span name);
enum role roles_in(struct span text);

#endif /* _JF_TOOL_TEXT_ROLES_H */
