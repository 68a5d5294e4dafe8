/* SPDX-License-Identifier: GPL-2.0 */
/* Identify who redirects a kernel function, or hooks its return.  The caller frees the result. */
#ifndef _JF_TOOL_INPUT_TRACERS_H
#define _JF_TOOL_INPUT_TRACERS_H

char *who_redirects(const char *function);
char *return_probe_at(const char *symbol);

#endif /* _JF_TOOL_INPUT_TRACERS_H */
