// SPDX-License-Identifier: GPL-2.0
/* Find the BPF programs that are attached to network devices (XDP, tc, netkit) and to cgroups. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/if_link.h>
#include <linux/pkt_cls.h>
#include <linux/rtnetlink.h>

#include "tool/input/cgroups.h"
#include "tool/input/devices.h"
#include "tool/input/netlink.h"

#define MAX_PROGRAMS	64	/* the kernel's limit for one attach point */

/* The headers that we are built with may be older than these attach types. */
enum {
	TCX_INGRESS = 46, TCX_EGRESS,
	FIRST_CGROUP_UNIX = 49, LAST_CGROUP_UNIX = 53,
	NETKIT_PRIMARY, NETKIT_PEER,
};

/*
 * Call @visit, with a copy of @target, for each program of attach type @type on @place, which is a
 * cgroup's file descriptor or a device's ifindex.  Frees @target.
 */
static void query(int place, int type, char *target, attachment_visitor_t visit)
{
	__u32 ids[MAX_PROGRAMS], count = MAX_PROGRAMS, flags;

	if (!bpf_prog_query(place, type, 0, &flags, ids, &count))
		while (count--)
			visit(ids[count], checked(strdup(target)));
	free(target);
}

struct device {
	int index;
	char *name;
	bool has_root, has_ingress, has_egress;	/* the qdiscs that can have tc filters */
};

/* The state that each_device_attachment() passes to its netlink callbacks. */
struct survey {
	attachment_visitor_t visit;
	struct device *devices;
	size_t nr_devices;
	const char *target;	/* "tc:DEVICE:WHERE" for the filter dump in progress */
};

/*
 * Handle one device in the RTM_GETLINK dump: remember the device, and visit its XDP programs.  We
 * don't call bpf_xdp_query(), because it would dump all devices again for each device.
 */
static void on_link(const struct nlmsghdr *message, void *data)
{
	static const unsigned short modes[] = {
		IFLA_XDP_DRV_PROG_ID, IFLA_XDP_SKB_PROG_ID, IFLA_XDP_HW_PROG_ID,
	};
	const struct ifinfomsg *link = NLMSG_DATA(message);
	const struct rtattr *name, *xdp;
	struct survey *survey = data;
	struct device *device;
	__u32 program;
	size_t i;

	name = netlink_attribute(IFLA_RTA(link), IFLA_PAYLOAD(message), IFLA_IFNAME);
	xdp = netlink_attribute(IFLA_RTA(link), IFLA_PAYLOAD(message), IFLA_XDP);
	if (!name)
		return;
	device = append(survey->devices, survey->nr_devices);
	device->index = link->ifi_index;
	device->name = checked(strdup(RTA_DATA(name)));
	for (i = 0; i < ARRAY_SIZE(modes); i++) {
		program = netlink_nested_u32(xdp, modes[i]);
		if (program)
			survey->visit(program, format_text("xdp:%s", device->name));
	}
}

static int by_index(const void *left, const void *right)
{
	const struct device *a = left, *b = right;

	return (a->index > b->index) - (a->index < b->index);
}

static bool is_of_kind(const struct nlmsghdr *message, const char *name)
{
	const struct rtattr *kind =
		netlink_attribute(TCA_RTA(NLMSG_DATA(message)), TCA_PAYLOAD(message), TCA_KIND);

	return kind && !strcmp(RTA_DATA(kind), name);
}

/*
 * Handle one qdisc in the RTM_GETQDISC dump: note where its device can have tc filters.
 *
 * The ingress qdisc has the same handle as clsact, but only one list of filters, which the kernel
 * returns even when asked for the egress filters.  So query egress only if the kind is "clsact".
 */
static void on_qdisc(const struct nlmsghdr *message, void *data)
{
	const struct tcmsg *qdisc = NLMSG_DATA(message);
	const struct device key = { qdisc->tcm_ifindex };
	const struct survey *survey = data;
	struct device *device;

	device = bsearch(&key, survey->devices, survey->nr_devices, sizeof(key), by_index);
	if (!device)
		return;
	device->has_root |= qdisc->tcm_parent == TC_H_ROOT;
	device->has_ingress |= qdisc->tcm_parent == TC_H_INGRESS;
	device->has_egress |= is_of_kind(message, "clsact");
}

static void on_filter(const struct nlmsghdr *message, void *data)
{
	const struct rtattr *its =
		netlink_attribute(TCA_RTA(NLMSG_DATA(message)), TCA_PAYLOAD(message), TCA_OPTIONS);
	const __u32 program = is_of_kind(message, "bpf") ? netlink_nested_u32(its, TCA_BPF_ID) : 0;
	const struct survey *survey = data;

	if (program)
		survey->visit(program, checked(strdup(survey->target)));
}

/*
 * Visit the cls_bpf programs under @parent on @device.  This uses a netlink dump, because libbpf's
 * bpf_tc_query() needs the handle and priority of each filter.
 */
static void query_filters(struct survey *survey, const struct device *device, __u32 parent,
			  const char *where)
{
	const struct tcmsg request = { .tcm_ifindex = device->index, .tcm_parent = parent };
	char *target = format_text("tc:%s:%s", device->name, where);

	survey->target = target;
	netlink_dump(RTM_GETTFILTER, &request, sizeof(request), on_filter, survey);
	free(target);
}

static void query_device(struct survey *survey, const struct device *device)
{
	const attachment_visitor_t visit = survey->visit;
	const char *name = device->name;

	query(device->index, TCX_INGRESS, format_text("tc:%s:ingress", name), visit);
	query(device->index, TCX_EGRESS, format_text("tc:%s:egress", name), visit);
	query(device->index, NETKIT_PRIMARY, format_text("netkit:%s:primary", name), visit);
	query(device->index, NETKIT_PEER, format_text("netkit:%s:peer", name), visit);
	if (device->has_ingress)
		query_filters(survey, device, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_INGRESS), "ingress");
	if (device->has_egress)
		query_filters(survey, device, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS), "egress");
	if (device->has_root)
		query_filters(survey, device, 0, "root");
}

/* Visit the programs on the devices of this network namespace. */
void each_device_attachment(attachment_visitor_t visit)
{
	struct survey survey = { visit };
	size_t i;

	netlink_dump(RTM_GETLINK, &(struct ifinfomsg){}, sizeof(struct ifinfomsg), on_link,
		     &survey);
	if (!survey.nr_devices)
		return;
	qsort(survey.devices, survey.nr_devices, sizeof(*survey.devices), by_index);
	netlink_dump(RTM_GETQDISC, &(struct tcmsg){}, sizeof(struct tcmsg), on_qdisc, &survey);
	for (i = 0; i < survey.nr_devices; i++) {
		query_device(&survey, &survey.devices[i]);
		free(survey.devices[i].name);
	}
	free(survey.devices);
}

static bool is_for_cgroups(int type)
{
	return (type >= FIRST_CGROUP_UNIX && type <= LAST_CGROUP_UNIX) ||
	       strstr(libbpf_bpf_attach_type_str(type) ?: "", "cgroup");
}

/* Visit the programs on every cgroup. */
void each_cgroup_attachment(attachment_visitor_t visit)
{
	size_t count, i;
	const struct cgroup *cgroups = all_cgroups(&count);

	for (i = 0; i < count; i++) {
		const int fd = open(cgroups[i].directory, O_RDONLY | O_CLOEXEC);
		int type;

		if (fd < 0)
			continue;
		for (type = 0; type <= LAST_CGROUP_UNIX; type++)
			if (is_for_cgroups(type))
				query(fd, type, format_text("cgroup:%" PRIu64, cgroups[i].id),
				      visit);
		close(fd);
	}
}
