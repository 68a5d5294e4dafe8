// SPDX-License-Identifier: GPL-2.0
/*
 * The program under which panic.py leaves three tasks.  prctl(TOUCH, address) reads from each page
 * at that address, and prctl(SPIN) loops for much longer than the test takes.
 *
 * server_test.sh finds the expected source lines by the comments at their ends.
 */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#define TOUCH		0x4a460001
#define SPIN		0x4a460002
#define PAGE_SIZE	4096
#define MAX_LOOPS	(1 << 23)

char LICENSE[] SEC("license") = "GPL";
long turns;

/* This helper faults the page in by a plain call.  gdb couldn't unwind through an exception. */
static __noinline long read_byte(const char *address)
{
	struct task_struct *task = bpf_get_current_task_btf();
	char byte = 0;

	bpf_copy_from_user_task(&byte, 1, address, task, 0);	/* reads */
	return byte;
}

static long touch_page(__u32 index, const char **start)
{
	turns += read_byte(*start + (long)index * PAGE_SIZE);	/* touches a page */
	return 0;
}

static long count(__u32 index, void *unused)
{
	turns += index;
	return 0;
}

static long spin(__u32 index, void *unused)
{
	bpf_loop(MAX_LOOPS, count, NULL, 0);
	return 0;
}

SEC("lsm.s/task_prctl")
int BPF_PROG(on_prctl, int option, const char *address)
{
	/* If the two branches were alike, clang would merge them into one call with no line. */
	if (option == TOUCH)
		turns += bpf_loop(MAX_LOOPS, touch_page, &address, 0);	/* touches all pages */
	if (option == SPIN)
		bpf_loop(MAX_LOOPS, spin, NULL, 0);			/* spins */
	/* -ENOSYS lets the kernel go on to handle the option itself. */
	return -38;
}
