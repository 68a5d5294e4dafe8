// SPDX-License-Identifier: GPL-2.0
/* The x86-64 part of jf_sampler.ko: sending and handling NMIs, and recognising generated code. */
#include <linux/module.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "sampler.h"

IMPORT(__module_address);

static void (*take_sample)(struct pt_regs *regs);

bool jfs_is_generated(unsigned long ip)
{
	return ip >= MODULES_VADDR && !CALL(__module_address)(ip);
}

void jfs_send_nmis(void)
{
	apic->send_IPI_mask_allbutself(cpu_online_mask, NMI_VECTOR);
}

/*
 * Several NMIs can be delivered as one, so ours can't be told from others.  Sample in every NMI,
 * and report every one as handled.
 */
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	take_sample(regs);
	return NMI_HANDLED;
}

int jfs_start(void (*sample)(struct pt_regs *regs))
{
	if (!BIND(__module_address))
		return -ENOENT;
	take_sample = sample;
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}

void jfs_stop(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
