// SPDX-License-Identifier: GPL-2.0
/*
 * Find what BPF programs and trampolines are attached to.  The kernel has no single query for that,
 * so we combine bpf_prog_info, BPF links, processes' perf events, network devices and cgroups.
 */
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "tool/base/buffer.h"
#include "tool/input/cgroups.h"
#include "tool/input/devices.h"
#include "tool/input/kallsyms.h"
#include "tool/input/targets.h"

#define MAX_NAME	512

/*
 * A trampoline is named bpf_trampoline_KEY, and the low 31 bits of KEY are the BTF id of its target
 * function.  If this bit is set, the target is a kernel function and KEY's upper 32 bits are the id
 * of a BTF object.  Otherwise they are the id of the BPF program that contains the target.
 */
#define KEY_IN_KERNEL	0x80000000U

static struct attachment {
	__u32 program;
	char *target;
} *attachments;
static size_t nr_attachments;
/*
 * While collect() runs, this many entries at the start of attachments[] are on network devices,
 * and are sorted by program id.
 */
static size_t nr_on_devices;
static bool collected;

/* Call bpf_obj_get_info_by_fd() and close @fd.  Returns false if that fails or @fd is negative. */
bool get_info(int fd, void *info, __u32 size)
{
	bool ok = fd >= 0 && !bpf_obj_get_info_by_fd(fd, info, &size);

	if (fd >= 0)
		close(fd);
	return ok;
}

/* The name of type @type in the BTF object @id, or NULL. */
static char *type_name(__u32 id, __u32 type)
{
	static struct btf *vmlinux;
	char object[MAX_NAME] = "", *name = NULL;
	struct bpf_btf_info info = { .name = (uintptr_t)object, .name_len = sizeof(object) };
	const struct btf_type *found;
	struct btf *btf;

	if (!get_info(bpf_btf_get_fd_by_id(id), &info, sizeof(info)))
		return NULL;
	if (info.kernel_btf && !vmlinux)
		vmlinux = btf__load_vmlinux_btf();
	if (info.kernel_btf && (!vmlinux || !strcmp(object, "vmlinux")))
		btf = vmlinux;
	else
		btf = btf__load_from_kernel_by_id_split(id, info.kernel_btf ? vmlinux : NULL);

	found = btf ? btf__type_by_id(btf, type) : NULL;
	if (found)
		name = checked(strdup(btf__name_by_offset(btf, found->name_off) ?: ""));
	if (btf != vmlinux)
		btf__free(btf);
	return name;
}

static char *function_in_program(__u32 id, __u32 type)
{
	struct bpf_prog_info info = {};
	char *function = NULL, *target;

	if (get_info(bpf_prog_get_fd_by_id(id), &info, sizeof(info)))
		function = type_name(info.btf_id, type);
	target = format_text("prog:%u:%s", id, function ?: "?");
	free(function);
	return target;
}

static bool has_key(const char *name, uint64_t *key)
{
	return sscanf(name, "bpf_trampoline_%" SCNu64, key) == 1;
}

/*
 * List the programs that are attached through the trampoline whose symbol is @name, as "ID (NAME),
 * ID (NAME)".  Returns NULL if there are none.
 */
char *trampoline_programs(const char *name)
{
	struct buffer list = {};
	uint64_t key;
	__u32 id = 0;

	while (has_key(name, &key) && !bpf_link_get_next_id(id, &id)) {
		struct bpf_link_info link = {};
		struct bpf_prog_info info = {};

		if (get_info(bpf_link_get_fd_by_id(id), &link, sizeof(link)) &&
		    link.type == BPF_LINK_TYPE_TRACING && link.tracing.target_obj_id == key >> 32 &&
		    link.tracing.target_btf_id == (key & (KEY_IN_KERNEL - 1)) &&
		    get_info(bpf_prog_get_fd_by_id(link.prog_id), &info, sizeof(info)))
			add_format(&list, "%s%u (%s)", list.size ? ", " : "", info.id, info.name);
	}
	return list.size ? buffer_string(&list) : NULL;
}

char *trampoline_target(const char *name)
{
	uint64_t key;

	if (!has_key(name, &key))
		return NULL;
	if (key & KEY_IN_KERNEL)
		return type_name(key >> 32, key & (KEY_IN_KERNEL - 1));
	return function_in_program(key >> 32, (__u32)key);
}

static void add(__u32 program, char *target)
{
	if (target)
		*append(attachments, nr_attachments) = (struct attachment){ program, target };
}

static char *raw_tracepoint_target(__u32 id)
{
	char name[MAX_NAME] = "";
	struct bpf_link_info info = {
		.raw_tracepoint = { .tp_name = (uintptr_t)name, .tp_name_len = sizeof(name) },
	};

	if (!get_info(bpf_link_get_fd_by_id(id), &info, sizeof(info)))
		return NULL;
	return format_text("raw_tracepoint:%s", name);
}

/*
 * Return the target of a tracing @link that attaches to another BPF program.  Returns NULL if the
 * target is a kernel function, because find_targets() gets that from bpf_prog_info.
 */
static char *tracing_target(const struct bpf_link_info *link)
{
	struct bpf_prog_info info = {};

	if (!get_info(bpf_prog_get_fd_by_id(link->prog_id), &info, sizeof(info)) ||
	    info.attach_btf_obj_id)
		return NULL;
	return function_in_program(link->tracing.target_obj_id, link->tracing.target_btf_id);
}

static bool is_on_device(__u32 program)
{
	size_t at = count_leading(i, nr_on_devices, attachments[i].program < program);

	return at < nr_on_devices && attachments[at].program == program;
}

static char *link_target(const struct bpf_link_info *link)
{
	switch (link->type) {
	case BPF_LINK_TYPE_RAW_TRACEPOINT:
		return raw_tracepoint_target(link->id);
	case BPF_LINK_TYPE_TRACING:
		return tracing_target(link);
	case BPF_LINK_TYPE_CGROUP:
		return format_text("cgroup:%llu", link->cgroup.cgroup_id);
	case BPF_LINK_TYPE_NETNS:
		return format_text("netns:%u", link->netns.netns_ino);
	case BPF_LINK_TYPE_PERF_EVENT:
		return NULL;
	default:
		/*
		 * A link on a device gives only an ifindex, which may belong to another network
		 * namespace.  So use the device's name if each_device_attachment() has found the
		 * program, and the link's id otherwise.
		 */
		return is_on_device(link->prog_id) ? NULL : format_text("link:%u", link->id);
	}
}

static void add_perf_event(int pid, int fd)
{
	static const char *const types[] = {
		[BPF_FD_TYPE_TRACEPOINT] = "tracepoint",
		[BPF_FD_TYPE_KPROBE] = "kprobe",
		[BPF_FD_TYPE_KRETPROBE] = "kretprobe",
		[BPF_FD_TYPE_UPROBE] = "uprobe",
		[BPF_FD_TYPE_URETPROBE] = "uretprobe",
	};
	__u32 size = MAX_NAME, program, type;
	char name[MAX_NAME] = "";
	__u64 offset, address;

	if (bpf_task_fd_query(pid, fd, 0, name, &size, &program, &type, &offset, &address) ||
	    type >= ARRAY_SIZE(types) || !types[type])
		return;
	if (offset || !*name)
		add(program, format_text("%s:%s%s0x%llx", types[type], name, *name ? "+" : "",
					 offset ?: address));
	else
		add(program, format_text("%s:%s", types[type], name));
}

static void add_perf_events(void)
{
	glob_t files;
	int pid, fd;
	size_t i;

	if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &files))
		return;
	for (i = 0; i < files.gl_pathc; i++)
		if (sscanf(files.gl_pathv[i], "/proc/%d/fd/%d", &pid, &fd) == 2)
			add_perf_event(pid, fd);
	globfree(&files);
}

static int compare(const void *left, const void *right)
{
	const struct attachment *a = left, *b = right;

	if (a->program != b->program)
		return a->program < b->program ? -1 : 1;
	return strcmp(a->target, b->target);
}

static void collect(void)
{
	__u32 id = 0;

	each_device_attachment(add);
	nr_on_devices = nr_attachments;
	if (nr_on_devices)
		qsort(attachments, nr_on_devices, sizeof(*attachments), compare);
	each_cgroup_attachment(add);
	while (!bpf_link_get_next_id(id, &id)) {
		struct bpf_link_info link = {};

		if (get_info(bpf_link_get_fd_by_id(id), &link, sizeof(link)))
			add(link.prog_id, link_target(&link));
	}
	add_perf_events();
	if (nr_attachments)
		qsort(attachments, nr_attachments, sizeof(*attachments), compare);
	collected = true;
}

/* Append the functions that the link @id traces to @names, if it is a kprobe.multi link. */
static void add_traced_functions(struct names *names, __u32 id)
{
	/* The start of struct bpf_link_info since Linux 6.6, which our headers may predate. */
	struct multi_link_info {
		__u32 type, id, program;
		__aligned_u64 addresses;
		__u32 count, flags;
	} size = {}, info;
	__u64 *addresses;
	__u32 i;

	if (!get_info(bpf_link_get_fd_by_id(id), &size, sizeof(size)) ||
	    size.type != BPF_LINK_TYPE_KPROBE_MULTI || !size.count)
		return;
	addresses = zalloc(size.count, sizeof(*addresses));
	info = (struct multi_link_info){ .addresses = (uintptr_t)addresses, .count = size.count };
	if (get_info(bpf_link_get_fd_by_id(id), &info, sizeof(info)))
		for (i = 0; i < size.count; i++)
			add_name_to(names, kernel_function_at(addresses[i]));
	free(addresses);
}

/* @target has only the id of a cgroup or of a link.  Add the names behind that id to @program. */
static void add_purposes(struct program *program, const char *target)
{
	uint64_t id;

	if (sscanf(target, "cgroup:%" SCNu64, &id) == 1)
		add_name_to(&program->purposes[PURPOSE_CGROUPS], cgroup_path(id));
	else if (sscanf(target, "link:%" SCNu64, &id) == 1)
		add_traced_functions(&program->purposes[PURPOSE_FUNCTIONS], id);
}

/*
 * Set @program->target to a comma-separated list of what the program @info is attached to, if
 * anything, and fill in @program->purposes.
 */
void find_targets(struct program *program, const struct bpf_prog_info *info)
{
	struct buffer list = {};
	size_t first, at;

	if (info->attach_btf_obj_id && info->attach_btf_id) {
		program->target = type_name(info->attach_btf_obj_id, info->attach_btf_id);
		return;
	}
	if (!collected)
		collect();
	first = count_leading(i, nr_attachments, attachments[i].program < info->id);
	for (at = first; at < nr_attachments && attachments[at].program == info->id; at++) {
		if (at > first && !compare(&attachments[at - 1], &attachments[at]))
			continue;
		add_format(&list, "%s%s", list.size ? "," : "", attachments[at].target);
		add_purposes(program, attachments[at].target);
	}
	program->target = list.size ? buffer_string(&list) : NULL;
}

void forget_targets(void)
{
	while (nr_attachments)
		free(attachments[--nr_attachments].target);
	collected = false;
}
