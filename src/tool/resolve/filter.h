/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_TOOL_RESOLVE_FILTER_H
#define _JF_TOOL_RESOLVE_FILTER_H

void run_filter(void);

#endif /* _JF_TOOL_RESOLVE_FILTER_H */
