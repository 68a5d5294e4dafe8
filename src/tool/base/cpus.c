// SPDX-License-Identifier: GPL-2.0
/* Find the description of the CPU that an export or a copy of debugfs was made on. */
#include <string.h>

#include "tool/base/cpus.h"

const struct jf_cpu *const all_cpus[] = { CPU_ADDRESSES NULL };

/*
 * Return the CPU whose uname machine string is @machine, or NULL if there is none.  Files of format
 * version 1 don't name their CPU, so a NULL @machine selects that version's CPU, x86-64.
 */
const struct jf_cpu *cpu_named(const char *machine)
{
	const struct jf_cpu *const *cpu = all_cpus;

	while (*cpu && (machine ? strcmp((*cpu)->machine, machine) : (*cpu)->export_version != 1))
		cpu++;
	return *cpu;
}
