// SPDX-License-Identifier: GPL-2.0
/* Adding and removing return hooks.  Only one thread of a process may use these functions. */
#include "counters.h"
#include "hooks.h"
#include "programs.h"
#include "symbols.h"
#include "tracers.h"

#define MAX_FUNCTIONS	8
#define FPROBE_EVENTS	TRACEFS "events/jitframe_exits/"

static int files[4 * MAX_FUNCTIONS];
static unsigned int nr_files;

static void keep(int fd)
{
	must(fd > 0 && nr_files < ARRAY_SIZE(files));
	files[nr_files++] = fd;
}

/* Return why this kernel can't have @hook, or NULL if it can. */
const char *why_no_hook(enum hook hook)
{
	if (hook >= HOOK_MULTI && !symbol_address("register_fprobe"))
		return "the kernel has no fprobes";
	if (hook == HOOK_SESSION && !symbol_address("bpf_session_is_return"))
		return "the kernel has no kprobe sessions";
	if (hook == HOOK_FPROBE && !symbol_address("fexit_dispatcher"))
		return "the kernel has no fprobe events";
	return NULL;
}

/* Attach a program that returns 0, which in a session asks to be called at the return too. */
static void add_link(enum bpf_attach_type type, __u32 flags, const char **names, unsigned int count)
{
	LIBBPF_OPTS(bpf_prog_load_opts, load, .expected_attach_type = type);
	LIBBPF_OPTS(bpf_link_create_opts, link);
	const struct bpf_insn insns[] = { { BPF_ALU64 | BPF_MOV | BPF_K }, { BPF_JMP | BPF_EXIT } };
	int program = bpf_prog_load(BPF_PROG_TYPE_KPROBE, "on_exit", "GPL", insns, 2, &load);

	link.kprobe_multi.flags = flags;
	link.kprobe_multi.syms = names;
	link.kprobe_multi.cnt = count;
	keep(bpf_link_create(program, 0, type, &link));
	close(program);
}

static void add_kretprobe(const char *function)
{
	struct counter counter = { KRETPROBE, function };

	start_counter(&counter);
	keep(counter.link);
	keep(counter.map);
}

/* Put @hook on each of the @functions, which have spaces between them. */
void add_hook(enum hook hook, const char *functions)
{
	char *list = strdupa(functions), *name;
	const char *names[MAX_FUNCTIONS];
	unsigned int count = 0;

	while ((name = strsep(&list, " "))) {
		must(count < MAX_FUNCTIONS);
		names[count++] = name;
		if (hook == HOOK_KRETPROBE)
			add_kretprobe(name);
		else if (hook == HOOK_FPROBE)
			write_file(TRACEFS "dynamic_events", "f:jitframe_exits/%s %s%%return", name,
				   name);
	}
	if (hook == HOOK_GRAPH)
		start_graph_tracer(functions);
	else if (hook == HOOK_MULTI)
		add_link(BPF_TRACE_KPROBE_MULTI, BPF_F_KPROBE_MULTI_RETURN, names, count);
	else if (hook == HOOK_SESSION)
		add_link(BPF_TRACE_KPROBE_SESSION, 0, names, count);
	else if (hook == HOOK_FPROBE)
		write_file(FPROBE_EVENTS "enable", "1");
}

/* Remove this process's hooks, and those that any process has left in tracefs. */
void remove_hooks(void)
{
	while (nr_files)
		close(files[--nr_files]);
	stop_graph_tracer();
	if (!try_write(FPROBE_EVENTS "enable", "0"))
		write_file(TRACEFS "dynamic_events", "-:jitframe_exits/");
}
