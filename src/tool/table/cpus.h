/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs whose files can be read. */
#ifndef _JF_TOOL_TABLE_CPUS_H
#define _JF_TOOL_TABLE_CPUS_H

#include <arch/abi.h>

/* The Makefile lists them, each with a comma. */
extern const struct jf_cpu CPU_NAMES JF_CPU;

const struct jf_cpu *cpu_named(const char *machine);

#endif /* _JF_TOOL_TABLE_CPUS_H */
