// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tool/table/cpus.h"

/* Returns NULL for an unknown name.  The CPU of the first format goes without one. */
const struct jf_cpu *cpu_named(const char *machine)
{
	static const struct jf_cpu *const cpus[] = { CPU_ADDRESSES NULL };
	const struct jf_cpu *const *cpu = cpus;

	while (*cpu && (machine ? strcmp((*cpu)->machine, machine) : (*cpu)->export_version != 1))
		cpu++;
	return *cpu;
}
