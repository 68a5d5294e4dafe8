/* SPDX-License-Identifier: GPL-2.0 */
/* Find out from a live patch's .ko file which functions it would replace. */
#ifndef _JF_TOOL_ELF_PATCH_H
#define _JF_TOOL_ELF_PATCH_H

void each_function_of_patch(const char *path, void (*visit)(const char *function));

#endif /* _JF_TOOL_ELF_PATCH_H */
