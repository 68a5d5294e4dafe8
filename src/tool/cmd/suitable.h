/* SPDX-License-Identifier: GPL-2.0 */
/* The part of jitframe doctor that checks whether the module could load on this kernel. */
#ifndef _JF_TOOL_CMD_SUITABLE_H
#define _JF_TOOL_CMD_SUITABLE_H

void check_kernel(void);
void check_settings(void);

#endif /* _JF_TOOL_CMD_SUITABLE_H */
