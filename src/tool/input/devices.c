// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <fts.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/pkt_cls.h>
#include <linux/rtnetlink.h>

#include "tool/input/devices.h"
#include "tool/input/source.h"

#define MAX_PROGRAMS	64	/* at one place, as in the kernel */

/* The headers that we are built with may be older than these attach types. */
enum {
	TCX_INGRESS = 46, TCX_EGRESS,
	FIRST_CGROUP_UNIX = 49, LAST_CGROUP_UNIX = 53,
	NETKIT_PRIMARY, NETKIT_PEER,
};

/* @place is a descriptor, or a device's index.  It takes @target. */
static void query(int place, int type, char *target, attachment_visitor_t visit)
{
	__u32 ids[MAX_PROGRAMS], count = MAX_PROGRAMS, flags;

	if (!bpf_prog_query(place, type, 0, &flags, ids, &count))
		while (count--)
			visit(ids[count], checked(strdup(target)));
	free(target);
}

static const struct rtattr *attribute(const struct rtattr *each, int size, unsigned short type)
{
	for (; RTA_OK(each, size); each = RTA_NEXT(each, size))
		if ((each->rta_type & NLA_TYPE_MASK) == type)
			return each;
	return NULL;
}

/* Or 0. */
static __u32 program_of_filter(const struct nlmsghdr *message)
{
	const struct rtattr *all = TCA_RTA(NLMSG_DATA(message)), *kind, *its, *id;

	kind = attribute(all, TCA_PAYLOAD(message), TCA_KIND);
	its = attribute(all, TCA_PAYLOAD(message), TCA_OPTIONS);
	if (!kind || !its || strcmp(RTA_DATA(kind), "bpf"))
		return 0;
	id = attribute(RTA_DATA(its), RTA_PAYLOAD(its), TCA_BPF_ID);
	return id ? *(const __u32 *)RTA_DATA(id) : 0;
}

/* libbpf can ask only for a filter whose handle and priority are known. */
static void query_filters(int netlink, const struct if_nameindex *device, __u32 parent,
			  const char *where, attachment_visitor_t visit)
{
	const struct {
		struct nlmsghdr header;
		struct tcmsg body;
	} request = {
		{ sizeof(request), RTM_GETTFILTER, NLM_F_REQUEST | NLM_F_DUMP },
		{ .tcm_ifindex = device->if_index, .tcm_parent = parent },
	};
	static struct nlmsghdr reply[32768 / sizeof(struct nlmsghdr)];
	const struct nlmsghdr *message;
	ssize_t size;

	if (send(netlink, &request, sizeof(request), 0) < 0)
		return;
	while ((size = recv(netlink, reply, sizeof(reply), 0)) > 0) {
		for (message = reply; NLMSG_OK(message, size);
		     message = NLMSG_NEXT(message, size)) {
			if (message->nlmsg_type != RTM_NEWTFILTER)
				return;
			if (program_of_filter(message))
				visit(program_of_filter(message),
				      format_text("tc:%s:%s", device->if_name, where));
		}
	}
}

static void query_device(int netlink, const struct if_nameindex *device, attachment_visitor_t visit)
{
	struct bpf_xdp_query_opts xdp = { .sz = sizeof(xdp) };
	const __u32 *const modes[] = { &xdp.drv_prog_id, &xdp.skb_prog_id, &xdp.hw_prog_id };
	const char *name = device->if_name;
	size_t i;

	if (!bpf_xdp_query(device->if_index, 0, &xdp))
		for (i = 0; i < ARRAY_SIZE(modes); i++)
			if (*modes[i])
				visit(*modes[i], format_text("xdp:%s", name));
	query(device->if_index, TCX_INGRESS, format_text("tc:%s:ingress", name), visit);
	query(device->if_index, TCX_EGRESS, format_text("tc:%s:egress", name), visit);
	query(device->if_index, NETKIT_PRIMARY, format_text("netkit:%s:primary", name), visit);
	query(device->if_index, NETKIT_PEER, format_text("netkit:%s:peer", name), visit);
	query_filters(netlink, device, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_INGRESS), "ingress", visit);
	query_filters(netlink, device, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS), "egress", visit);
	query_filters(netlink, device, 0, "root", visit);
}

/* Those of this network namespace. */
void each_device_attachment(attachment_visitor_t visit)
{
	int netlink = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
	struct if_nameindex *devices = if_nameindex(), *device;

	for (device = devices; device && device->if_index; device++)
		query_device(netlink, device, visit);
	if (devices)
		if_freenameindex(devices);
	close(netlink);
}

static bool is_for_cgroups(int type)
{
	return (type >= FIRST_CGROUP_UNIX && type <= LAST_CGROUP_UNIX) ||
	       strstr(libbpf_bpf_attach_type_str(type) ?: "", "cgroup");
}

/* A cgroup's id is the number of its directory's inode. */
void each_cgroup_attachment(attachment_visitor_t visit)
{
	char *roots[2] = { path_in_mount("cgroup2", ".") };
	FTS *walk = *roots ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL) : NULL;
	const FTSENT *entry;
	struct stat cgroup;
	int fd, type;

	while (walk && (entry = fts_read(walk))) {
		fd = entry->fts_info == FTS_D ? open(entry->fts_path, O_RDONLY | O_CLOEXEC) : -1;
		if (fd < 0 || fstat(fd, &cgroup))
			continue;
		for (type = 0; type <= LAST_CGROUP_UNIX; type++)
			if (is_for_cgroups(type))
				query(fd, type, format_text("cgroup:%lu", cgroup.st_ino), visit);
		close(fd);
	}
	if (walk)
		fts_close(walk);
	free(*roots);
}
