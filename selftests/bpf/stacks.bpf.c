// SPDX-License-Identifier: GPL-2.0
/*
 * Take one stack with both bpf_get_stackid() and bpf_get_stack(), in the thread whose id is
 * shared.input.
 */
#include "common.h"
#include "stacks.h"

/*
 * bpf_get_stackid() fails if another stack is in the bucket, and this map has only one.  So the
 * test deletes each stack after reading it.
 */
struct {
	__uint(type, BPF_MAP_TYPE_STACK_TRACE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64) * STACK_DEPTH);
} stack_map SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, int);
	__type(value, struct taken_stack);
} taken SEC(".maps");

static __always_inline int take(void *context)
{
	int key = 0;
	struct taken_stack *stack = bpf_map_lookup_elem(&taken, &key);

	if (!stack || shared.runs || (__u32)bpf_get_current_pid_tgid() != shared.input)
		return 0;
	stack->id = bpf_get_stackid(context, &stack_map, 0);
	stack->size = bpf_get_stack(context, stack->ips, sizeof(stack->ips), 0);
	shared.runs++;
	return 0;
}

/*
 * TASK_INTERRUPTIBLE.  The programs take a stack only when the task leaves the CPU in this state,
 * which selects the test's nanosleep() and not a preemption or a page fault.
 */
#define INTERRUPTIBLE	1

/* libbpf takes the field's offset from the kernel's BTF.  RHEL's differs from upstream's. */
struct trace_event_raw_sched_switch {
	long prev_state;
} __attribute((preserve_access_index));

SEC("tp/sched/sched_switch")
int tp_switch(struct trace_event_raw_sched_switch *event)
{
	return event->prev_state == INTERRUPTIBLE ? take(event) : 0;
}

/* The tracepoint's arguments are preempt, prev, next and prev_state. */
SEC("raw_tp/sched_switch")
int raw_switch(__u64 *args)
{
	return !args[0] && (args[3] & INTERRUPTIBLE) ? take(args) : 0;
}

SEC("fentry/skb_get_poff")
int in_filter(void *context)
{
	return take(context);
}

SEC("tp/sched/sched_process_fork")
int tp_fork(void *context)
{
	return take(context);
}

SEC("raw_tp/sched_process_fork")
int raw_fork(void *context)
{
	return take(context);
}
