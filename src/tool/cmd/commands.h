/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands that main.c can run. */
#ifndef _JF_TOOL_CMD_COMMANDS_H
#define _JF_TOOL_CMD_COMMANDS_H

#include "tool/base/tool.h"

/*
 * @args is the NULL-terminated list of words after the subcommand.  Each returns the exit status.
 */
enum status do_list(char **args);
enum status do_show(char **args);
enum status do_history(char **args);
enum status do_stats(char **args);
enum status do_resolve(char **args);
enum status do_export(char **args);
enum status do_doctor(char **args);
enum status do_verify(char **args);

#endif /* _JF_TOOL_CMD_COMMANDS_H */
