// SPDX-License-Identifier: GPL-2.0
/* A minimal rtnetlink client: send dump requests, and find attributes in the replies. */
#include <sys/socket.h>
#include <sys/uio.h>

#include "tool/base/util.h"
#include "tool/input/netlink.h"

/*
 * Send a dump request of @type, whose body is the @size bytes at @request, and call @visit for each
 * message of the reply.  @visit must not start another dump.  An error ends the dump silently.
 */
void netlink_dump(__u16 type, const void *request, size_t size,
		  void (*visit)(const struct nlmsghdr *message, void *data), void *data)
{
	struct nlmsghdr header = { NLMSG_LENGTH(size), type, NLM_F_REQUEST | NLM_F_DUMP };
	const struct iovec parts[] = { { &header, NLMSG_HDRLEN }, { (void *)request, size } };
	static struct nlmsghdr reply[32768 / sizeof(struct nlmsghdr)];
	const struct nlmsghdr *message;
	static int netlink = -1;
	ssize_t left;

	if (netlink < 0)
		netlink = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
	if (writev(netlink, parts, ARRAY_SIZE(parts)) < 0)
		return;
	while ((left = recv(netlink, reply, sizeof(reply), 0)) > 0) {
		for (message = reply; NLMSG_OK(message, left);
		     message = NLMSG_NEXT(message, left)) {
			if (message->nlmsg_type == NLMSG_DONE || message->nlmsg_type == NLMSG_ERROR)
				return;
			visit(message, data);
		}
	}
}

/* Find the attribute of @type among the @size bytes of attributes at @first; or return NULL. */
const struct rtattr *netlink_attribute(const struct rtattr *first, int size, unsigned short type)
{
	const struct rtattr *each;

	for (each = first; RTA_OK(each, size); each = RTA_NEXT(each, size))
		if ((each->rta_type & NLA_TYPE_MASK) == type)
			return each;
	return NULL;
}

/* The value of the attribute of @type inside @nest.  It is 0 if there is none, or @nest is NULL. */
__u32 netlink_nested_u32(const struct rtattr *nest, unsigned short type)
{
	const struct rtattr *found =
		nest ? netlink_attribute(RTA_DATA(nest), RTA_PAYLOAD(nest), type) : NULL;

	return found ? *(const __u32 *)RTA_DATA(found) : 0;
}
