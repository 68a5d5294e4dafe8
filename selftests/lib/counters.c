// SPDX-License-Identifier: GPL-2.0
/* Counting a kernel function's calls with a kprobe, a BPF trampoline or the function tracer. */
#include <bpf/btf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "counters.h"
#include "programs.h"
#include "tracers.h"

#define KPROBE_PMU	"/sys/bus/event_source/devices/kprobe/type"

/*
 * Load a BPF program of @type that adds 1 to @counter's map, but only in the thread counter->pid if
 * that is set.  The program returns 0, so as an fmod_ret program it changes no result.
 */
static int load_program(const struct counter *counter, enum bpf_prog_type type,
			const struct bpf_prog_load_opts *options)
{
	const struct bpf_insn insns[] = {
		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_current_pid_tgid),
		INSN(BPF_JMP32 | BPF_JNE | BPF_K, 0, 0, counter->pid ? 4 : 0, counter->pid),
		INSN(BPF_LD | BPF_DW | BPF_IMM, 1, BPF_PSEUDO_MAP_VALUE, 0, counter->map),
		INSN(0, 0, 0, 0, 0),
		INSN(BPF_ALU64 | BPF_MOV | BPF_K, 2, 0, 0, 1),
		INSN(BPF_STX | BPF_ATOMIC | BPF_DW, 1, 2, 0, BPF_ADD),
		INSN(BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 0),
		INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
	};

	return bpf_prog_load(type, "counter", "GPL", insns, ARRAY_SIZE(insns), (void *)options);
}

static int attach_trampoline(const struct counter *counter)
{
	static const enum bpf_attach_type types[] = {
		[FENTRY] = BPF_TRACE_FENTRY,
		[FEXIT] = BPF_TRACE_FEXIT,
		[FMOD_RET] = BPF_MODIFY_RETURN,
	};
	struct bpf_prog_load_opts options = {
		.sz = sizeof(options),
		.expected_attach_type = types[counter->tracer],
	};
	static struct btf *btf;
	int program, link;

	btf = btf ?: btf__load_vmlinux_btf();
	options.attach_btf_id = btf__find_by_name_kind(btf, counter->function, BTF_KIND_FUNC);
	program = load_program(counter, BPF_PROG_TYPE_TRACING, &options);
	link = program < 0 ? program : bpf_raw_tracepoint_open(NULL, program);
	close(program);
	return link;
}

static int attach_kprobe(const struct counter *counter)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = read_number(KPROBE_PMU),
		.config = counter->tracer == KRETPROBE,
		.kprobe_func = (uintptr_t)counter->function,
		.probe_offset = counter->offset,
	};
	int program = load_program(counter, BPF_PROG_TYPE_KPROBE, NULL);
	int event = syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);

	must(event < 0 || !ioctl(event, PERF_EVENT_IOC_SET_BPF, program));
	close(program);
	return event;
}

/*
 * Attach the tracer that @counter describes.  Returns false if the kernel refuses.  All
 * FUNCTION_TRACER counters share one tracefs instance, so only one of them can count at a time.
 */
bool try_start_counter(struct counter *counter)
{
	if (counter->tracer == FUNCTION_TRACER) {
		if (!ftrace_index(counter->function))
			return false;
		start_tracer("nop", NULL);
		write_file(INSTANCE "set_ftrace_filter", "%u", ftrace_index(counter->function));
		if (counter->pid)
			write_file(INSTANCE "set_ftrace_pid", "%d", counter->pid);
		write_file(INSTANCE "current_tracer", "function");
		return true;
	}
	if (counter->tracer >= FENTRY)
		need_fentry();
	counter->map = bpf_map_create(BPF_MAP_TYPE_ARRAY, "count", sizeof(int), sizeof(__u64), 1,
				      NULL);
	must(counter->map > 0);
	counter->link = counter->tracer <= KRETPROBE ? attach_kprobe(counter) :
						       attach_trampoline(counter);
	if (counter->link < 0)
		close(counter->map);
	return counter->link >= 0;
}

/* Return the number of events that @counter has seen since the last call, and reset it to 0. */
unsigned long take_count(const struct counter *counter)
{
	__u64 count;
	char *trace;

	if (counter->tracer != FUNCTION_TRACER) {
		must(!bpf_map_lookup_elem(counter->map, &(int){ 0 }, &count));
		must(!bpf_map_update_elem(counter->map, &(int){ 0 }, &(__u64){ 0 }, 0));
		return count;
	}
	write_file(INSTANCE "tracing_on", "0");
	trace = read_file(INSTANCE "trace");
	count = count_of(trace, " <-");
	free(trace);
	write_file(INSTANCE "trace", " ");
	write_file(INSTANCE "tracing_on", "1");
	return count;
}

void stop_counter(const struct counter *counter)
{
	if (counter->tracer == FUNCTION_TRACER) {
		stop_tracers();
		return;
	}
	close(counter->link);
	close(counter->map);
}
