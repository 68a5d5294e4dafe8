// SPDX-License-Identifier: GPL-2.0
/*
 * Take kernel stack traces with a perf event for one hardware breakpoint, which is moved to each
 * instruction in turn.  Unlike a kprobe, the breakpoint doesn't modify the code under test.
 */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <arch/abi.h>

#include "tool/trial/sampler.h"

#define DATA_PAGES	4

static struct perf_event_attr attr = {
	.type = PERF_TYPE_BREAKPOINT,
	.size = sizeof(attr),
	.bp_type = HW_BREAKPOINT_X,
	.bp_len = JF_BREAKPOINT_SIZE,
	.sample_period = 1,
	.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
	.sample_max_stack = MAX_FRAMES,
	.exclude_callchain_user = true,
	.disabled = true,
};

static struct perf_event_mmap_page *ring;
static int event;

/* Pin this process to the CPU that it is running on, and return that CPU's number. */
static int stay_on_this_cpu(void)
{
	int cpu = sched_getcpu();
	cpu_set_t *set = checked(CPU_ALLOC(cpu + 1));

	CPU_ZERO_S(CPU_ALLOC_SIZE(cpu + 1), set);
	CPU_SET_S(cpu, CPU_ALLOC_SIZE(cpu + 1), set);
	if (sched_setaffinity(0, CPU_ALLOC_SIZE(cpu + 1), set))
		fail(STATUS_FAILED, "can't stay on one CPU, for its breakpoint: %m");
	CPU_FREE(set);
	return cpu;
}

/*
 * Create the breakpoint event, disabled, and map its ring buffer.  perf needs an initial address,
 * which is @any_instruction.  Where a kernel breakpoint can't belong to a task (arm64), the event
 * belongs to one CPU, and this process is pinned to that CPU.
 */
void open_sampler(uint64_t any_instruction)
{
	const int cpu = JF_TASK_BREAKPOINTS ? -1 : stay_on_this_cpu();

	attr.bp_addr = any_instruction;
	event = syscall(SYS_perf_event_open, &attr, cpu < 0 ? 0 : -1, cpu, -1,
			PERF_FLAG_FD_CLOEXEC);
	if (event < 0)
		fail(STATUS_FAILED, "can't set a hardware breakpoint, for %d frames: %m",
		     MAX_FRAMES);
	ring = mmap(NULL, (1 + DATA_PAGES) * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
		    event, 0);
	if (ring == MAP_FAILED)
		fail(STATUS_FAILED, "can't map perf's buffer: %m");
	attr.disabled = false;
}

static uint64_t word_at(uint64_t position)
{
	const char *data = (const char *)ring + ring->data_offset;

	return *(const uint64_t *)(data + position % ring->data_size);
}

/* Copy the callchain at @position in the ring buffer to @trace, without PERF_CONTEXT_* markers. */
static void read_callchain(uint64_t position, struct trace *trace)
{
	uint64_t count = word_at(position);

	trace->length = 0;
	while (count-- && trace->length < MAX_FRAMES) {
		uint64_t frame = word_at(position += sizeof(frame));

		if (frame < PERF_CONTEXT_MAX)
			trace->frames[trace->length++] = frame;
	}
}

/*
 * Put the breakpoint on @address and call @run.  Returns true if this process hit the breakpoint,
 * and then @trace is the stack trace of the last hit.
 */
bool sample_at(uint64_t address, void (*run)(void), struct trace *trace)
{
	uint64_t position = ring->data_tail, head;
	union {
		uint64_t word;
		struct perf_event_header header;
	} record;

	attr.bp_addr = address;
	if (ioctl(event, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attr))
		return false;
	run();
	ioctl(event, PERF_EVENT_IOC_DISABLE, 0);

	trace->length = 0;
	head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	for (; position < head; position += record.header.size) {
		record.word = word_at(position);
		/*
		 * A sample starts with the pid.  Check it, because a breakpoint that belongs to a
		 * CPU is also hit by other processes.
		 */
		if (record.header.type == PERF_RECORD_SAMPLE &&
		    (pid_t)word_at(position + sizeof(record)) == getpid())
			read_callchain(position + 2 * sizeof(record), trace);
	}
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
	return trace->length;
}
