/* SPDX-License-Identifier: GPL-2.0 */
/* Identify who else redirects a kernel function through ftrace.  The caller frees the result. */
#ifndef _JF_TOOL_INPUT_TRACERS_H
#define _JF_TOOL_INPUT_TRACERS_H

char *who_redirects(const char *function);

#endif /* _JF_TOOL_INPUT_TRACERS_H */
