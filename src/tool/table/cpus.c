// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tool/table/cpus.h"

/* The Makefile lists them. */
#define DECLARE(cpu)	extern const struct jf_cpu cpu;
#define ADDRESS(cpu)	(&(cpu)),

EACH_CPU(DECLARE)

/* Returns NULL for an unknown name.  The CPU of the first format goes without one. */
const struct jf_cpu *cpu_named(const char *machine)
{
	static const struct jf_cpu *const cpus[] = { EACH_CPU(ADDRESS) NULL };
	const struct jf_cpu *const *cpu = cpus;

	while (*cpu && (machine ? strcmp((*cpu)->machine, machine) : (*cpu)->export_version != 1))
		cpu++;
	return *cpu;
}
