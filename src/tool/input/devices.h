/* SPDX-License-Identifier: GPL-2.0 */
/* BPF programs on network devices and cgroups, however they were attached. */
#ifndef _JF_TOOL_INPUT_DEVICES_H
#define _JF_TOOL_INPUT_DEVICES_H

#include <linux/types.h>

/* Called with a program's id and the name of its attach point.  The visitor must free @target. */
typedef void (*attachment_visitor_t)(__u32 program, char *target);

void each_device_attachment(attachment_visitor_t visit);
void each_cgroup_attachment(attachment_visitor_t visit);

#endif /* _JF_TOOL_INPUT_DEVICES_H */
