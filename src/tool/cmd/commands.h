/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_TOOL_CMD_COMMANDS_H
#define _JF_TOOL_CMD_COMMANDS_H

#include "tool/base/tool.h"

/* The commands take their arguments as a list that ends in NULL. */
enum status do_list(char **args);
enum status do_show(char **args);
enum status do_history(char **args);
enum status do_stats(char **args);
enum status do_resolve(char **args);
enum status do_export(char **args);
enum status do_doctor(char **args);
enum status do_verify(char **args);

#endif /* _JF_TOOL_CMD_COMMANDS_H */
