/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_TOOL_ELF_PATCH_H
#define _JF_TOOL_ELF_PATCH_H

void each_function_of_patch(const char *path, void (*visit)(const char *function));

#endif /* _JF_TOOL_ELF_PATCH_H */
