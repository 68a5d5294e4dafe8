// SPDX-License-Identifier: GPL-2.0
/* Finding, starting and stopping the workloads of all three tables. */
#include <sys/syscall.h>

#include "stepper.h"
#include "symbols.h"
#include "workloads.h"

/* Return the workload with the index @number across all tables, or NULL after the last. */
const struct workload *workload_number(unsigned int number)
{
	const struct workload *const tables[] = {
		bpf_workloads, attached_workloads, cpu_workloads,
	};
	const struct workload *workload;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(tables); i++)
		for (workload = tables[i]; workload->name; workload++)
			if (!number--)
				return workload;
	return NULL;
}

const struct workload *workload_named(const char *name)
{
	const struct workload *workload;
	unsigned int i;

	for (i = 0; (workload = workload_number(i)); i++)
		if (!strcmp(workload->name, name))
			return workload;
	give_up("no workload is called %s", name);
}

/* Return the reason why this kernel can't run @workload, or NULL if it can. */
const char *why_cannot_run(const struct workload *workload)
{
	if (workload->needs && !is_implemented(workload->needs))
		return "the kernel is too old for this workload";
	if ((workload->flags & NEEDS_ORC) && has_frame_pointers() && STOCK_NEEDS_SYMBOLS)
		return "the kernel allows this workload only with the ORC unwinder";
	if ((workload->flags & NOT_ON_RT) && is_realtime())
		return "the kernel refuses this workload with PREEMPT_RT";
	return NULL;
}

bool can_run(const struct workload *workload)
{
	return !why_cannot_run(workload);
}

void start_workload(const struct workload *workload, struct running *r)
{
	*r = (struct running){};
	workload->start(r);
}

void stop_workload(const struct workload *workload, struct running *r)
{
	unsigned int i;

	if (workload->stop)
		workload->stop(r);
	for (i = 0; i < ARRAY_SIZE(r->fds); i++)
		if (r->fds[i] > 0)
			close(r->fds[i]);
	close_programs(&r->second);
	close_programs(&r->first);
}

void run_getpgid(struct running *r)
{
	must(step(SYS_getpgid, getpid()) >= 0);
}
