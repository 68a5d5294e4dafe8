// SPDX-License-Identifier: GPL-2.0
/* Programs for trampolines and kprobes.  Tests choose the targets, and expect the line numbers. */
#include "common.h"

SEC("fentry")
int on_entry(void *context)
{
	work();
	return 0;
}

SEC("fexit")
int on_exit(void *context)
{
	work();
	return 0;
}

/* This program calls no helper, so it is safe to attach to any function. */
SEC("fexit")
int counts(void *context)
{
	shared.runs++;
	return 0;
}

SEC("fmod_ret")
int modifies(void *context)
{
	work();
	return shared.input ? -1 : 0;
}

SEC("lsm/task_getpgid")
int on_lsm(void *context)
{
	work();
	return 0;
}

SEC("lsm.s/task_prctl")
int may_sleep(void *context)
{
	char byte;

	bpf_copy_from_user(&byte, 1, (void *)shared.input);
	shared.runs++;
	return 0;
}

SEC("freplace")
int replaces(struct __sk_buff *skb)
{
	shared.runs += bpf_get_prandom_u32() | 1;
	return 0;
}

SEC("kprobe")
int on_kprobe(void *context)
{
	work();
	return 0;
}
