// SPDX-License-Identifier: GPL-2.0
/* Find the description of the CPU that an export or a copy of debugfs was made on. */
#include <string.h>

#include "tool/table/cpus.h"

/*
 * Return the CPU whose uname machine string is @machine, or NULL if there is none.  Files of format
 * version 1 don't name their CPU, so a NULL @machine selects that version's CPU, x86-64.
 */
const struct jf_cpu *cpu_named(const char *machine)
{
	static const struct jf_cpu *const cpus[] = { CPU_ADDRESSES NULL };
	const struct jf_cpu *const *cpu = cpus;

	while (*cpu && (machine ? strcmp((*cpu)->machine, machine) : (*cpu)->export_version != 1))
		cpu++;
	return *cpu;
}
