/* SPDX-License-Identifier: GPL-2.0 */
/* The part of doctor that judges a kernel before the module is loaded. */
#ifndef _JF_TOOL_CMD_SUITABLE_H
#define _JF_TOOL_CMD_SUITABLE_H

void check_kernel(void);
void check_settings(void);

#endif /* _JF_TOOL_CMD_SUITABLE_H */
