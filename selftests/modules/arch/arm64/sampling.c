// SPDX-License-Identifier: GPL-2.0
/*
 * The arm64 part of jf_sampler.ko: sampling from NMIs, and recognising generated code.
 *
 * A kernel that was booted with pseudo-NMIs delivers the PMU's overflow interrupt as an NMI.  So on
 * such a kernel, each CPU gets a counter of cycles.  On other kernels, all samples come from the
 * timer.
 */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include "sampler.h"

#define NMI_PERIOD	3000000		/* cycles */

IMPORT(__module_address);

static unsigned long text_start, text_end;
static void (*take_sample)(struct pt_regs *regs);
static DEFINE_PER_CPU(struct perf_event *, cycles);
static int hotplug_state;

bool jfs_is_generated(unsigned long ip)
{
	return (ip < text_start || ip >= text_end) && !CALL(__module_address)(ip);
}

/* The counters raise the NMIs by themselves. */
void jfs_send_nmis(void)
{
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	take_sample(regs);
}

static int start_counter(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = NMI_PERIOD,
		.pinned = true,
	};

	per_cpu(cycles, cpu) = perf_event_create_kernel_counter(&attr, cpu, NULL, on_overflow,
								NULL);
	return PTR_ERR_OR_ZERO(per_cpu(cycles, cpu));
}

static int stop_counter(unsigned int cpu)
{
	return perf_event_release_kernel(per_cpu(cycles, cpu));
}

int jfs_start(void (*sample)(struct pt_regs *regs))
{
	text_start = (unsigned long)lookup("_stext");
	text_end = (unsigned long)lookup("_etext");
	if (!text_start || !text_end || !BIND(__module_address))
		return -ENOENT;
	take_sample = sample;
	if (system_uses_irq_prio_masking())
		hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME,
						  start_counter, stop_counter);
	return min(hotplug_state, 0);
}

void jfs_stop(void)
{
	if (hotplug_state)
		cpuhp_remove_state(hotplug_state);
}
