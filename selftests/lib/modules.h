/* SPDX-License-Identifier: GPL-2.0 */
/* Loading and unloading jitframe and the test modules, and sending commands to jf_target. */
#ifndef _JFT_MODULES_H
#define _JFT_MODULES_H

#include "files.h"

int try_load(const char *module, const char *parameters);
int load_altered(const char *const *changes);
bool is_loaded(const char *module);
void load(const char *module, const char *parameters);
void unload(const char *module);

/*
 * Send a command, given as for printf(), to jf_target, which must be loaded. run() in
 * modules/target_main.c lists the commands.
 */
#define target(...)	write_file("/dev/jf_target", __VA_ARGS__)

#endif /* _JFT_MODULES_H */
