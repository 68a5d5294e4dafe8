/* SPDX-License-Identifier: GPL-2.0 */
/* "jitframe resolve" as a filter from standard input to standard output. */
#ifndef _JF_TOOL_RESOLVE_FILTER_H
#define _JF_TOOL_RESOLVE_FILTER_H

void run_filter(void);

#endif /* _JF_TOOL_RESOLVE_FILTER_H */
