// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "reliable.h"
#include "sampler.h"

IMPORT(__module_address);

static void (*take_sample)(struct pt_regs *regs);

bool jfs_is_generated(unsigned long ip)
{
	return ip >= MODULES_VADDR && !CALL(__module_address)(ip);
}

/* jitframe comes and goes, so only the kernel's own word says which stacks must be right. */
int jfs_save_trace(struct pt_regs *regs, unsigned long *trace, unsigned int size, bool *may_lack)
{
	return save_reliable_trace(trace, size);
}

void jfs_send_nmis(void)
{
	apic->send_IPI_mask_allbutself(cpu_online_mask, NMI_VECTOR);
}

/* NMIs merge, so we can't tell ours from others: take them all. */
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	take_sample(regs);
	return NMI_HANDLED;
}

int jfs_start(void (*sample)(struct pt_regs *regs))
{
	if (!BIND(__module_address) || !bind_reliable_trace())
		return -ENOENT;
	take_sample = sample;
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}

void jfs_stop(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
