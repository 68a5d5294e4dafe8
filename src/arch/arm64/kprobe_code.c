// SPDX-License-Identifier: GPL-2.0
/*
 * The provider for arm64's kprobe slots, where the kernel runs probed instructions out of line.
 *
 * A slot holds a copy of the probed instruction, and then a breakpoint from which the kernel
 * resumes at the next instruction.  A slot is a detour: no return address names the probed
 * function, so the region records the probed address as its origin.
 */
#include "abi/names.h"
#include "compat/kprobes.h"
#include "providers/providers.h"
#include "unexported.h"

#define SLOT_SIZE	(MAX_INSN_SIZE * sizeof(kprobe_opcode_t))

static const struct jitframe_row copy = {
	.base = JITFRAME_SP,
	.flags = JITFRAME_ROW_NO_CALL | JITFRAME_ROW_DETOUR | JITFRAME_ROW_COPY,
};

static void add_slot(const struct kprobe *probe, enum jf_context context)
{
	char name[JF_PROBE_NAME_SIZE];
	struct jitframe_desc desc = {
		.kind = JF_KIND_KPROBE_SLOT,
		.name = name,
		.start = (unsigned long)jf_xol_slot(probe),
		.size = SLOT_SIZE,
		.rows = &copy,
		.nr_rows = 1,
		.flags = JITFRAME_LISTED,
		.origin = (unsigned long)probe->addr,
	};

	/* The kernel simulates some instructions, such as branches, and gives those no slot. */
	if (!desc.start)
		return;
	/* A scan holds kprobe_mutex, so don't look up a name for a slot that has a region. */
	if (context != JF_AT_BIRTH && jf_scan_may_skip(desc.start, JF_KPROBE_SLOTS))
		return;
	jf_name_probe(name, desc.origin);
	jf_provide(&desc, JF_KPROBE_SLOTS, context);
}

/*
 * At the entry of stop_machine_cpuslocked(fn, data, cpus).  ftrace can't trace arch_arm_kprobe() or
 * arm64's other kprobe functions.  But arming a kprobe patches the text under stop_machine, so we
 * see it here, before the slot can run.
 */
static void on_stop_machine(struct ftrace_regs *call)
{
	const struct kprobe *probe;

	rcu_read_lock();
	probe = jf_patched_kprobe((void *)jf_arg(call, 0), (void *)jf_arg(call, 1));
	/* Disarming a kprobe comes here too, but then the breakpoint is already in place. */
	if (probe && le32_to_cpu(*(__le32 *)probe->addr) != BRK64_OPCODE_KPROBES)
		add_slot(probe, JF_AT_BIRTH);
	rcu_read_unlock();
}

/* At the entry of __free_insn_slot(cache, slot, dirty). */
static void on_free(struct ftrace_regs *call)
{
	jf_report_death(JF_SITE_SLOT_FREE, jf_arg(call, 1), SLOT_SIZE);
}

static void watch(void)
{
	jf_sites_watch(JF_SITE_KPROBE_ARM, on_stop_machine);
	jf_sites_watch(JF_SITE_SLOT_FREE, on_free);
}

/*
 * Add the slot of @probe if the probe is armed; otherwise on_stop_machine() adds it when the probe
 * is armed.  Returns false, so that jf_any_kprobe() goes on to the next probe.
 */
static bool scan_probe(const struct kprobe *probe)
{
	if (!kprobe_disabled((struct kprobe *)probe) && !jf_kprobes_are_disarmed())
		add_slot(probe, JF_IN_SCAN);
	return false;
}

static void scan(void)
{
	jf_any_kprobe(scan_probe);
}

const struct jf_provider jf_kprobes_provider = { .watch = watch, .scan = scan };
