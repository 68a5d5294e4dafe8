/* SPDX-License-Identifier: GPL-2.0 */
/* Dumps from rtnetlink, and the attributes in their messages. */
#ifndef _JF_TOOL_INPUT_NETLINK_H
#define _JF_TOOL_INPUT_NETLINK_H

#include <stddef.h>
#include <linux/rtnetlink.h>

void netlink_dump(__u16 type, const void *request, size_t size,
		  void (*visit)(const struct nlmsghdr *message, void *data), void *data);
const struct rtattr *netlink_attribute(const struct rtattr *first, int size, unsigned short type);
__u32 netlink_nested_u32(const struct rtattr *nest, unsigned short type);

#endif /* _JF_TOOL_INPUT_NETLINK_H */
